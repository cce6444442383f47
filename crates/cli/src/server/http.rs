//! As much of HTTP/1.1 as the API needs, with a limit on every size and every wait.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{IpAddr, Shutdown, TcpStream};
use std::time::{Duration, Instant};

const MAX_HEAD_BYTES: u64 = 16 << 10;
const MAX_HEADERS: usize = 64;
/// For a whole head, body or response, so that a trickle of bytes holds no connection for long.
const HEAD_TIME: Duration = Duration::from_secs(10);
const BODY_TIME: Duration = Duration::from_secs(30);
const PARTING_TIME: Duration = Duration::from_secs(1);

pub(super) struct Request {
    pub(super) method: String,
    pub(super) path: String,
    headers: Vec<(String, String)>,
    pub(super) is_last: bool,
}

impl Request {
    /// Reads a head, and nothing after it; `None` if the source ends or fails first.
    pub(super) fn read(source: impl BufRead) -> Option<Result<Self, Response>> {
        let (mut source, mut head) = (source.take(MAX_HEAD_BYTES), Vec::new());
        while source.read_until(b'\n', &mut head).ok()? > 0 {
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut parsed = httparse::Request::new(&mut headers);
            match parsed.parse(&head) {
                Err(error) => return Some(Err(Response::bad_request(error))),
                Ok(status) if status.is_partial() => continue,
                Ok(_) => {}
            }
            let owned = |header: &httparse::Header| {
                (header.name.to_owned(), String::from_utf8_lossy(header.value).into_owned())
            };
            let mut request = Self {
                method: parsed.method?.to_owned(),
                path: parsed.path?.split('?').next()?.to_owned(),
                headers: parsed.headers.iter().map(owned).collect(),
                is_last: parsed.version == Some(0),
            };
            request.is_last |= request
                .header("connection")
                .is_some_and(|value| value.eq_ignore_ascii_case("close"));
            return Some(Ok(request));
        }
        (source.limit() == 0).then(|| {
            Err(Response::error("431 Request Header Fields Too Large", "the headers are too long"))
        })
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Keeps out other sites' pages, also those whose name has been pointed at this machine.
    pub(super) fn check_origin(&self, hosts: &[String]) -> Result<(), Response> {
        let host = self.header("host").unwrap_or_default();
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| !port.ends_with(']'))
            .map_or(host, |(name, _)| name);
        let mut names = hosts.iter().map(String::as_str).chain(["localhost"]);
        let forbidden = |why| Err(Response::error("403 Forbidden", why));
        if name.trim_matches(['[', ']']).parse::<IpAddr>().is_err()
            && !names.any(|own| own.eq_ignore_ascii_case(name))
        {
            return forbidden("this Host is not allowed; see --allow-host");
        }
        match self.header("origin").map(|origin| origin.split_once("://")) {
            Some(origin) if origin.is_none_or(|(_, own)| own != host) => {
                forbidden("pages of another Origin may not call this server")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn body_length(&self) -> Result<usize, Response> {
        let lengths =
            self.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("content-length"));
        let is_plain = self.header("transfer-encoding").is_none() && lengths.count() <= 1;
        let length = self.header("content-length").unwrap_or("0").parse().ok().filter(|_| is_plain);
        length.ok_or_else(|| {
            Response::error("411 Length Required", "send one Content-Length, and no chunks")
        })
    }
}

pub(super) struct Response {
    status: &'static str,
    kind: &'static str,
    body: Cow<'static, str>,
}

impl Response {
    pub(super) fn ok(kind: &'static str, body: impl Into<Cow<'static, str>>) -> Self {
        Self { status: "200 OK", kind, body: body.into() }
    }

    pub(super) fn error(status: &'static str, message: impl ToString) -> Self {
        let body = serde_json::json!({"error": message.to_string()}).to_string();
        Self { status, kind: "application/json", body: body.into() }
    }

    pub(super) fn bad_request(message: impl ToString) -> Self {
        Self::error("400 Bad Request", message)
    }
}

/// A stream whose reads and writes all end by one deadline.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
}

impl Timed {
    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(Some(left)) }
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.set_read_timeout(self.time_left()?)?;
        self.stream.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(self.time_left()?)?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Connection(BufReader<Timed>);

impl Connection {
    pub(super) fn new(stream: TcpStream) -> Self {
        let _ = stream.set_nodelay(true);
        Self(BufReader::new(Timed { stream, deadline: Instant::now() }))
    }

    fn allow(&mut self, time: Duration) -> &mut BufReader<Timed> {
        self.0.get_mut().deadline = Instant::now() + time;
        &mut self.0
    }

    /// The next request's head; `None` if the client has left or stays silent.
    pub(super) fn head(&mut self) -> Option<Result<Request, Response>> {
        Request::read(self.allow(HEAD_TIME))
    }

    pub(super) fn body(&mut self, request: &Request, length: usize) -> Result<Vec<u8>, Response> {
        let (source, mut body) = (self.allow(BODY_TIME), Vec::new());
        if request.header("expect").is_some() {
            let _ = source.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
        }
        match source.take(length as u64).read_to_end(&mut body) {
            Ok(read) if read == length => Ok(body),
            _ => Err(Response::error("408 Request Timeout", "the body did not arrive whole")),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        let stream = &self.0.get_ref().stream;
        let next = stream.set_nonblocking(true).and_then(|()| stream.peek(&mut [0]));
        stream.set_nonblocking(false).is_ok()
            && next.map_or_else(|error| error.kind() == ErrorKind::WouldBlock, |bytes| bytes > 0)
    }

    pub(super) fn send(
        &mut self,
        Response { status, kind, body }: &Response,
        is_last: bool,
    ) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
             Content-Security-Policy: default-src 'self'; img-src data:; frame-ancestors 'none'\r\n\
             X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: {}\r\n\r\n",
            body.len(),
            if is_last { "close" } else { "keep-alive" }
        );
        let stream = self.allow(BODY_TIME).get_mut();
        [head.as_str(), body].into_iter().try_for_each(|part| stream.write_all(part.as_bytes()))
    }

    /// Closing with bytes unread would reset the connection, and the client would lose its response.
    pub(super) fn close(mut self) {
        let _ = self.0.get_ref().stream.shutdown(Shutdown::Write);
        let _ = io::copy(self.allow(PARTING_TIME), &mut io::sink());
    }
}
