//! The page's server. It listens on loopback, and answers only its own page.

use std::io::Read;
use std::net::TcpListener;
use std::time::Duration;

use anyhow::anyhow;
use serde::de::DeserializeOwned;
use tiny_http::{Header, Method, Request, Response};

use super::{Session, view};

const FILES: [(&str, &str, &str); 5] = [
    ("/", "text/html", include_str!("../../page/index.html")),
    ("/style.css", "text/css", include_str!("../../page/style.css")),
    ("/main.js", "text/javascript", include_str!("../../page/main.js")),
    ("/arena.js", "text/javascript", include_str!("../../page/arena.js")),
    ("/panel.js", "text/javascript", include_str!("../../page/panel.js")),
];
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'";
/// `tiny_http` has read a body of this size before it hands over the request, so none can stall.
const LONGEST_BODY: usize = 1024;

pub struct Server {
    http: tiny_http::Server,
    port: u16,
}

/// A status, and why.
type Refusal = (u16, String);

impl Server {
    pub fn new(listener: TcpListener) -> anyhow::Result<Self> {
        // Connections inherit this. Without it, the end of each frame waits 40 ms for an ACK.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let port = listener.local_addr()?.port();
        Ok(Self {
            http: tiny_http::Server::from_listener(listener, None).map_err(|it| anyhow!(it))?,
            port,
        })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Answers one request, if one comes in time.
    pub fn answer(&self, session: &mut Session, within: Duration) {
        let Ok(Some(mut request)) = self.http.recv_timeout(within) else { return };
        match self.route(&mut request, session) {
            Ok((kind, body)) if request.body_length().unwrap_or(0) <= LONGEST_BODY => {
                respond(request, 200, kind, body);
            }
            refused => {
                let (status, why) = refused.err().unwrap_or_else(too_long);
                // Its body is read to the end, which must not hold up the game.
                std::thread::spawn(move || respond(request, status, "text/plain", why));
            }
        }
    }

    fn route(
        &self,
        request: &mut Request,
        session: &mut Session,
    ) -> Result<(&'static str, String), Refusal> {
        // Another site's page could otherwise post here, or have its own name lead here.
        let all = |name| {
            let headers = request.headers().iter().filter(move |it| it.field.equiv(name));
            headers.map(|header| header.value.as_str())
        };
        let own_host = all("Host").count() == 1 && all("Host").all(|host| self.is_own(host));
        let own_origin = all("Origin")
            .all(|origin| origin.strip_prefix("http://").is_some_and(|host| self.is_own(host)));
        if !(own_host && own_origin) {
            return Err((403, format!("This server answers only its own page, {}", self.url())));
        }
        let path = request.url().split('?').next().unwrap_or_default();
        let json = match (request.method(), path) {
            (Method::Get, "/map") => view::map(),
            (Method::Post, "/frame") => {
                session.control(body(request)?);
                view::frame(session)
            }
            (Method::Post, "/order") => {
                session.obey(body(request)?);
                view::frame(session)
            }
            (method, _) => {
                let file = FILES.iter().find(|file| *method == Method::Get && file.0 == path);
                return file.map(|file| (file.1, file.2.into())).ok_or((404, "Not found".into()));
            }
        };
        Ok(("application/json", json.to_string()))
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name) && port.parse() == Ok(self.port)
    }
}

fn body<T: DeserializeOwned>(request: &mut Request) -> Result<T, Refusal> {
    let length = request.body_length().filter(|&it| it <= LONGEST_BODY).ok_or_else(too_long)?;
    serde_json::from_reader(request.as_reader().take(length as u64))
        .map_err(|it| (400, it.to_string()))
}

fn too_long() -> Refusal {
    (413, format!("A body needs a stated length of at most {LONGEST_BODY} bytes"))
}

fn respond(request: Request, status: u16, kind: &str, body: String) {
    let headers = [
        ("Content-Type", &*format!("{kind}; charset=utf-8")),
        ("Content-Security-Policy", POLICY),
        ("X-Content-Type-Options", "nosniff"),
        ("Cache-Control", "no-store"),
    ];
    let headers = headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value));
    let response = headers.fold(Response::from_string(body), Response::with_header);
    // The page may have gone.
    let _ = request.respond(response.with_status_code(status));
}
