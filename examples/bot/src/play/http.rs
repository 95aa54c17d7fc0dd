//! The page's server. It listens on loopback, and answers only its own page.

use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use oxhttp::model::header::{CONTENT_LENGTH, HOST, ORIGIN};
use oxhttp::model::{Body, HeaderMap, Method, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::pages::Page;
use super::post::Post;
use super::{Session, view};

/// The path, the media type and the text of each file of the page.
const FILES: [(&str, &str, &str); 7] = [
    ("/", "text/html", include_str!("../../page/index.html")),
    ("/style.css", "text/css", include_str!("../../page/style.css")),
    ("/main.js", "text/javascript", include_str!("../../page/main.js")),
    ("/arena.js", "text/javascript", include_str!("../../page/arena.js")),
    ("/panel.js", "text/javascript", include_str!("../../page/panel.js")),
    ("/notes.js", "text/javascript", include_str!("../../page/notes.js")),
    ("/dom.js", "text/javascript", include_str!("../../page/dom.js")),
];
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'";
const MAX_BODY_BYTES: u64 = 1024;

/// The game's end of the server. Each connection has its own thread, which hands the game only
/// requests that have arrived whole, so a slow connection cannot stall the game.
pub struct PageServer {
    posts: Receiver<Delivery>,
    port: u16,
}

/// Who has posted what, and the way to send the next frame back.
type Delivery = (Page, Post, Sender<Value>);

/// An HTTP status, and the reason for it.
type HttpError = (u16, String);

impl PageServer {
    /// Starts to serve at the address of `listener`.
    pub fn start(listener: TcpListener) -> anyhow::Result<Self> {
        // `oxhttp` opens its own socket, so the listener must give up the address.
        let address = listener.local_addr()?;
        drop(listener);
        let port = address.port();
        let (game, posts) = mpsc::channel();
        let server = oxhttp::Server::new(move |request| {
            let mut response = match route(request, port, &game) {
                Ok((media_type, body)) => build_response(200, media_type, body),
                Err((status, reason)) => build_response(status, "text/plain", reason),
            };
            // `oxhttp` would send the body even in answer to HEAD.
            if request.method() == Method::HEAD {
                *response.body_mut() = Body::empty();
            }
            response
        });
        server.bind(address).spawn()?;
        Ok(Self { posts, port })
    }

    pub fn url(&self) -> String {
        page_url(self.port)
    }

    /// Applies the next post to `session` and sends a frame back, if a post comes in time.
    pub fn answer_next(&self, session: &mut Session, timeout: Duration) {
        let Ok((page, post, reply)) = self.posts.recv_timeout(timeout) else { return };
        session.receive(page, post, Instant::now());
        _ = reply.send(view::frame(session, page));
    }
}

/// Returns the media type and the body of the answer to `request`.
fn route(
    request: &mut Request<Body>,
    port: u16,
    game: &Sender<Delivery>,
) -> Result<(&'static str, String), HttpError> {
    if !is_from_own_page(request.headers(), port) {
        return Err((403, format!("This server answers only its own page, {}", page_url(port))));
    }
    if request.body().len().is_some_and(|length| length > MAX_BODY_BYTES) {
        return Err(body_too_long());
    }
    let page = parse_page(request.uri().query())?;
    let ask_game = |post| {
        let (reply, frame) = mpsc::channel();
        _ = game.send((page, post, reply));
        frame.recv().map_err(|_| (503, "The game has ended".to_owned()))
    };
    let json = match (request.method(), request.uri().path()) {
        (&Method::GET, "/map") => view::map(),
        (&Method::POST, "/frame") => ask_game(Post::Controls(parse_body(request)?))?,
        (&Method::POST, "/order") => ask_game(Post::Order(parse_body(request)?))?,
        (&Method::POST, "/leave") => ask_game(Post::Leave)?,
        (method, path) => {
            let file = FILES.iter().find(|file| method == Method::GET && file.0 == path);
            let &(_, media_type, text) = file.ok_or((404, "Not found".into()))?;
            return Ok((media_type, text.into()));
        }
    };
    Ok(("application/json", json.to_string()))
}

fn page_url(port: u16) -> String {
    format!("http://127.0.0.1:{port}/")
}

/// Another site's page could post here, or point its own name at this machine. `Origin` gives away
/// the first, and `Host` the second.
fn is_from_own_page(headers: &HeaderMap, port: u16) -> bool {
    let values = |name| headers.get_all(name).iter().map(|it| it.to_str().unwrap_or_default());
    let is_own_host = |authority: &str| {
        let (host, written_port) = authority.split_once(':').unwrap_or((authority, "80"));
        ["127.0.0.1", "localhost"].contains(&host) && written_port.parse() == Ok(port)
    };
    let is_own_origin = |origin: &str| origin.strip_prefix("http://").is_some_and(is_own_host);
    values(HOST).count() == 1 && values(HOST).all(is_own_host) && values(ORIGIN).all(is_own_origin)
}

/// Each page picks a number for itself, and posts with `?page=NUMBER`.
fn parse_page(query: Option<&str>) -> Result<Page, HttpError> {
    let number = query.and_then(|query| query.strip_prefix("page=")).map_or(Ok(0), str::parse);
    number.map(Page).map_err(|_| (400, "`page` must be a whole number".into()))
}

fn parse_body<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, HttpError> {
    if !request.headers().contains_key(CONTENT_LENGTH) {
        return Err(body_too_long());
    }
    serde_json::from_reader(request.body_mut()).map_err(|cause| (400, cause.to_string()))
}

fn body_too_long() -> HttpError {
    (413, format!("A body needs a stated length of at most {MAX_BODY_BYTES} bytes"))
}

fn build_response(status: u16, media_type: &str, body: String) -> Response<Body> {
    Response::builder()
        .status(status)
        .header("Content-Type", format!("{media_type}; charset=utf-8"))
        .header("Content-Security-Policy", POLICY)
        .header("X-Content-Type-Options", "nosniff")
        .header("Cache-Control", "no-store")
        .body(body.into())
        .expect("the status and the headers are valid")
}
