//! The server's main loop. It answers each message as it comes, and checks and plans in the pauses.

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use std::time::{Duration, Instant};

use gen_lsp_types::{InitializeResult, ServerInfo};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::buffers::Buffers;
use super::diagnostics::PublishedDiagnostics;
use super::hovers::Hovers;
use super::inbox::{Event, Inbox};
use super::params::{ClientFeatures, ContentChange, read_parameter};
use super::planner::{PlannerProcess, PlannerProgress};
use super::programs::Programs;
use super::requests::{self, HandlerOutput, ProgramRequest};
use super::watchdog;
use crate::terminal::{self, Failure};

/// The pause in typing after which programs are checked.
const CHECK_AFTER: Duration = Duration::from_millis(30);
/// The pause in typing after which programs are planned.
const PLAN_AFTER: Duration = Duration::from_millis(250);
/// How often the files that are not open are looked at. Many clients cannot watch them.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Serves the client until it sends `exit` or goes away.
pub fn serve(client_process_id: Option<u32>, command_line: Vec<OsString>) -> Result<(), Failure> {
    let mut server = Server {
        inbox: Inbox::from_standard_input(),
        phase: Phase::Starting,
        buffers: Buffers::default(),
        programs: Programs::default(),
        published: PublishedDiagnostics::default(),
        command_line,
        planner: None,
        hovers: Hovers::default(),
        focus: String::new(),
        edited_at: Instant::now(),
        catch_up_at: Instant::now(),
    };
    if let Some(id) = client_process_id {
        let events = server.inbox.sender.clone();
        watchdog::watch_process(id, move || _ = events.send(Event::Closed));
    }
    loop {
        match server.inbox.next(server.catch_up_at) {
            None => server.catch_up()?,
            Some(Event::Closed) => break,
            Some(Event::Message(Message::Notification(it))) if it.method == "exit" => break,
            Some(event) => server.handle_event(event)?,
        }
    }
    match server.phase {
        Phase::ShutDown => Ok(()),
        _ => Err(Failure::Input("the editor left without a `shutdown`".to_owned())),
    }
}

struct Server {
    inbox: Inbox,
    phase: Phase,
    buffers: Buffers,
    programs: Programs,
    published: PublishedDiagnostics,
    /// This program, which is started again as the planner.
    command_line: Vec<OsString>,
    planner: Option<PlannerProcess>,
    hovers: Hovers,
    /// The URI that was last edited or asked for a cost. Its program is planned first.
    focus: String,
    edited_at: Instant,
    /// When to call `catch_up` next. Messages that are waiting come first.
    catch_up_at: Instant,
}

/// Where the session is in the protocol's life cycle.
#[derive(Clone, Copy)]
enum Phase {
    Starting,
    Serving(ClientFeatures),
    ShutDown,
}

/// The code and the message of an error response.
type RequestError = (ErrorCode, String);

impl Server {
    fn handle_event(&mut self, event: Event) -> io::Result<()> {
        match event {
            Event::Message(Message::Request(request)) => match self.handle_request(&request) {
                Ok(Some(result)) => send(Response::new_ok(request.id, result))?,
                Ok(None) => {}
                Err((code, why)) => send(Response::new_err(request.id, code as i32, why))?,
            },
            Event::Message(Message::Notification(notification)) => {
                if let Err(why) = self.handle_notification(&notification) {
                    terminal::say(&format!("warning: `{}` is ignored: {why}", notification.method));
                }
            }
            Event::Planned { check_number, progress } => {
                self.programs.record_progress(check_number, progress);
                self.catch_up_at = Instant::now();
            }
            Event::Message(Message::Response(_)) | Event::Closed => {}
        }
        self.answer_hovers()
    }

    /// Returns the result of `request`, or `None` if the answer is sent later.
    fn handle_request(&mut self, request: &Request) -> Result<Option<Value>, RequestError> {
        let method = request.method.as_str();
        match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving(ClientFeatures::from_params(&request.params));
                let about = ServerInfo::new("bp".into(), Some(env!("CARGO_PKG_VERSION").into()));
                Ok(Some(json!(InitializeResult::new(requests::capabilities(), Some(about)))))
            }
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()))
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (Phase::Serving(_), "shutdown") => {
                self.phase = Phase::ShutDown;
                self.planner = None;
                Ok(Some(Value::Null))
            }
            (Phase::Serving(client), _) => self.handle_program_request(request, client),
        }
    }

    /// Runs the handler of `request` on an up-to-date check. Returns `None` for a hover, whose
    /// answer is sent later.
    fn handle_program_request(
        &mut self,
        request: &Request,
        client: ClientFeatures,
    ) -> Result<Option<Value>, RequestError> {
        let Request { id, method, params } = request;
        let handler = requests::find_handler(method)
            .ok_or_else(|| (ErrorCode::MethodNotFound, format!("bp does not serve `{method}`")))?;
        if self.inbox.is_cancelled(request) {
            return Err((
                ErrorCode::RequestCanceled,
                "a later message has made it needless".into(),
            ));
        }
        let invalid = |why| (ErrorCode::InvalidParams, why);
        let uri: &str = read_parameter(params, "/textDocument/uri").map_err(invalid)?;
        let check = self.programs.current_check(uri, &self.buffers);
        let Some((check, analysis)) = check.and_then(|it| Some((it, it.analysis.as_ref()?))) else {
            return Ok(Some(Value::Null));
        };
        let request = ProgramRequest { uri, params, check, analysis, buffers: &self.buffers };
        let answer = catch_unwind(AssertUnwindSafe(|| handler(&request)))
            .map_err(|_| (ErrorCode::InternalError, "bp failed; its log says where".to_owned()))?;
        match answer.map_err(invalid)? {
            HandlerOutput::Ready(result) => Ok(Some(result)),
            HandlerOutput::Hover(hover) => {
                if hover.question.is_some() {
                    self.focus = uri.to_owned();
                    self.catch_up_at = Instant::now();
                }
                self.hovers.add(id.clone(), hover, check, client);
                Ok(None)
            }
        }
    }

    fn handle_notification(
        &mut self,
        Notification { method, params }: &Notification,
    ) -> Result<(), String> {
        let uri = || read_parameter::<&str>(params, "/textDocument/uri");
        let version = || read_parameter(params, "/textDocument/version");
        match method.as_str() {
            _ if !matches!(self.phase, Phase::Serving(_)) => return Ok(()),
            "textDocument/didOpen" => {
                let uri = uri()?;
                let language: &str = read_parameter(params, "/textDocument/languageId")?;
                self.buffers.open(uri, version()?, read_parameter(params, "/textDocument/text")?);
                if language == "bp" || uri.ends_with(".bp") {
                    self.programs.open(uri);
                }
            }
            "textDocument/didChange" => {
                let changes: Vec<ContentChange> = read_parameter(params, "/contentChanges")?;
                self.buffers.change(uri()?, version()?, &changes);
            }
            "textDocument/didClose" => {
                self.buffers.close(uri()?);
                self.programs.close(uri()?);
            }
            _ => return Ok(()),
        }
        self.focus = uri()?.to_owned();
        self.edited_at = Instant::now();
        self.catch_up_at = self.edited_at + CHECK_AFTER;
        Ok(())
    }

    /// Checks the programs that have changed, publishes their diagnostics, and starts any planning.
    fn catch_up(&mut self) -> io::Result<()> {
        if let Phase::Serving(client) = self.phase {
            self.programs.refresh(&self.buffers);
            let diagnostics = self.programs.checks().flat_map(|(_, check)| &check.diagnostics);
            let notifications =
                self.published.update(self.programs.uris(), diagnostics, &self.buffers);
            notifications.into_iter().try_for_each(send)?;
            // A client renews hints unprompted only in the document that it has changed itself.
            if let Some(check) =
                self.programs.take_indirect_change().filter(|_| client.refreshes_hints)
            {
                let id = format!("refresh-{check}").into();
                send(Request::new(id, "workspace/inlayHint/refresh".into(), ()))?;
            }
            self.update_planner();
        }
        self.answer_hovers()?;
        let awaits_planner =
            self.planner.is_none() && self.programs.checks().any(|(_, it)| !it.is_planned);
        let is_busy = awaits_planner || self.hovers.any_pending();
        self.catch_up_at = Instant::now() + if is_busy { CHECK_AFTER } else { POLL_INTERVAL };
        Ok(())
    }

    /// Keeps one planner at work, on the program that the user cares about most.
    fn update_planner(&mut self) {
        if let Some(failed) = self.planner.take_if(|planner| planner.has_failed()) {
            self.programs.record_progress(failed.check_number, PlannerProgress::Done(Vec::new()));
        }
        let unplanned = self.programs.checks().filter(|(_, check)| !check.is_planned);
        let is_started = |number| self.planner.as_ref().is_some_and(|it| it.check_number == number);
        let next =
            unplanned.max_by_key(|(uri, check)| (**uri == self.focus, is_started(check.number)));
        let Some((uri, check)) = next else { return self.planner = None };
        let number = check.number;
        // A hover that waits for a cost restarts the planner, with its question first.
        let urgent = self.hovers.awaited_question(check.number);
        let urgent = urgent.filter(|question| !check.costs.contains_key(*question));
        self.planner.take_if(|it| {
            it.check_number != number
                || (urgent.is_some() && it.first_question.as_deref() != urgent)
        });
        if self.planner.is_some() || (urgent.is_none() && self.edited_at.elapsed() < PLAN_AFTER) {
            return;
        }
        let mut questions = check.questions_without_cost();
        questions.sort_by_key(|question| Some(question.as_str()) != urgent);
        let events = self.inbox.sender.clone();
        let on_progress =
            move |progress| _ = events.send(Event::Planned { check_number: number, progress });
        match PlannerProcess::start(
            &self.command_line,
            number,
            uri,
            questions,
            &self.buffers,
            on_progress,
        ) {
            Ok(planner) => self.planner = Some(planner),
            Err(cause) => {
                terminal::say(&format!("warning: cannot start the planner: {cause}"));
                self.programs.record_progress(number, PlannerProgress::Done(Vec::new()));
            }
        }
    }

    fn answer_hovers(&mut self) -> io::Result<()> {
        self.hovers.take_ready(&self.programs).into_iter().try_for_each(send)
    }
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}
