//! Who may ask. The server runs code, and any web page can send requests to a loopback port.

use super::Shared;
use crate::problem::{Code, Handled};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use std::net::IpAddr;
use subtle::ConstantTimeEq;
use throwline_core::{Error, Result};
use throwline_host::content::sha256;
use throwline_host::process::TOKEN_VARIABLE;

pub const OPEN_ROUTES: [&str; 2] = ["/health", "/openapi.json"];

/// Not `Debug`, so that no log can hold it.
pub struct Token(String);

impl Token {
    pub fn new(text: &str) -> Result<Self> {
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Input(format!(
                "{TOKEN_VARIABLE} is empty or not all visible ASCII; set it again, or unset it for a random token"
            )));
        }
        Ok(Self(text.to_owned()))
    }

    pub fn random() -> Result<Self> {
        crate::random_hex::<24>().map(Self)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// By their hashes, so that not even the length shows in the time.
    fn is(&self, offered: &str) -> bool {
        sha256(self.0.as_bytes()).as_bytes().ct_eq(sha256(offered.as_bytes()).as_bytes()).into()
    }
}

pub struct AccessRules {
    pub token: Token,
    pub hosts: Vec<String>,
    pub is_loopback: bool,
}

impl AccessRules {
    fn check(&self, path: &str, headers: &HeaderMap) -> Handled<()> {
        let only =
            |name| if headers.get_all(&name).iter().count() == 1 { headers.get(&name)?.to_str().ok() } else { None };
        let Some(host) = only(header::HOST).filter(|host| self.is_own(host)) else {
            return Err(Code::ForeignHost
                .because("the Host is not this server's; use localhost, or start it with --allow-host"));
        };
        let origin =
            only(header::ORIGIN).and_then(|origin| origin.strip_prefix("http://").or(origin.strip_prefix("https://")));
        if headers.contains_key(header::ORIGIN) && origin != Some(host) {
            return Err(Code::ForeignOrigin.because("web pages may not use this server; send no Origin"));
        }
        let offered = only(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let has_token =
            offered.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && self.token.is(token));
        if !has_token && !OPEN_ROUTES.contains(&path) {
            return Err(Code::Unauthorized.because("the token is missing or wrong; send `Authorization: Bearer TOKEN`"));
        }
        Ok(())
    }

    /// Any port will do, since it may be forwarded. Only a name can be made to point here by a stranger.
    fn is_own(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok() else { return false };
        if host.contains('@') {
            return false;
        }
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || !self.is_loopback => true,
            _ => self
                .hosts
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|own| own.eq_ignore_ascii_case(authority.host())),
        }
    }
}

pub async fn admit(State(app): Shared, request: Request, next: Next) -> Handled<Response> {
    app.guard.check(request.uri().path(), request.headers())?;
    Ok(next.run(request).await)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_and_allowed_names_are_the_servers_own() {
        let guard =
            AccessRules { token: Token::random().unwrap(), hosts: vec!["box.example".into()], is_loopback: true };
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:7433", "[::1]:1", "box.example:8"] {
            assert!(guard.is_own(host), "{host}");
        }
        for host in ["", "localhost.example", "127.0.0.1.example", "a.example@localhost", "192.0.2.1", "localhost/x"] {
            assert!(!guard.is_own(host), "{host}");
        }
        let exposed = AccessRules { is_loopback: false, ..guard };
        assert!(exposed.is_own("192.0.2.1:7433") && !exposed.is_own("other.example"));
    }
}
