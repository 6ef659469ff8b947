//! Reads an address under Cargo's network settings, with bounded retries.

use std::io;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use cargo_config2::Config;
use reqwest::{Certificate, Client, NoProxy, Proxy, StatusCode, Url};

use crate::Error;
use crate::allowance::MAX_DOWNLOAD;
use crate::error::with_causes;

const CARGO_DEFAULT_RETRIES: u32 = 3;
const CARGO_DEFAULT_TIMEOUT_SECONDS: u32 = 30;

pub enum Reply {
    Body(Vec<u8>),
    Absent,
    TooLarge,
}

pub struct Downloader {
    client: Client,
    backoff: ExponentialBuilder,
    offline: bool,
}

impl Downloader {
    pub fn new(cargo: &Config) -> Result<Self, Error> {
        // This fails only if a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum secrecy, which public crates do not need"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let unusable = |error: reqwest::Error| Error::cargo_settings(&error.without_url());
        let timeout = cargo.http.timeout.unwrap_or(CARGO_DEFAULT_TIMEOUT_SECONDS);
        let mut client = Client::builder()
            .user_agent(concat!("adequacy/", env!("CARGO_PKG_VERSION")))
            .read_timeout(Duration::from_secs(timeout.into()));
        client = match cargo.http.proxy.as_deref() {
            None => client,
            Some("") => client.no_proxy(),
            Some(proxy) => {
                client.proxy(Proxy::all(proxy).map_err(unusable)?.no_proxy(NoProxy::from_env()))
            }
        };
        if let Some(bundle) = &cargo.http.cainfo {
            let pem = fs_err::read(bundle).map_err(|error| Error::CargoSettings {
                problem: format!("http.cainfo: {error}"),
            })?;
            client = client.tls_certs_merge(Certificate::from_pem_bundle(&pem).map_err(unusable)?);
        }
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(500))
            .with_jitter()
            .with_max_times(cargo.net.retry.unwrap_or(CARGO_DEFAULT_RETRIES) as usize);
        let offline = cargo.net.offline.unwrap_or(false);
        let client = client.build().map_err(|error| Error::Tls { cause: with_causes(&error) })?;
        Ok(Self { client, backoff, offline })
    }

    pub async fn get(&self, address: &str) -> Result<Reply, Error> {
        let url = Url::parse(address).map_err(|error| cannot_fetch(address, error))?;
        if url.scheme() == "file" {
            let path =
                url.to_file_path().map_err(|()| cannot_fetch(address, "not a local file"))?;
            return match fs_err::read(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Reply::Absent),
                read => Ok(Reply::Body(read?)),
            };
        }
        if self.offline {
            return Err(cannot_fetch(address, "Cargo's `net.offline` is set"));
        }
        let reply = (|| self.get_once(&url)).retry(self.backoff).when(may_pass).await;
        reply.map_err(|error| match error.status() {
            Some(StatusCode::UNAUTHORIZED) => Error::LoginRequired { address: shown(address) },
            _ => cannot_fetch(address, with_causes(&error.without_url())),
        })
    }

    async fn get_once(&self, url: &Url) -> reqwest::Result<Reply> {
        let response = self.client.get(url.clone()).send().await?;
        // The three answers that Cargo's index protocol allows for a crate that does not exist.
        if matches!(response.status().as_u16(), 404 | 410 | 451) {
            return Ok(Reply::Absent);
        }
        let mut response = response.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() as u64 > MAX_DOWNLOAD.as_u64() {
                return Ok(Reply::TooLarge);
            }
        }
        Ok(Reply::Body(body))
    }
}

fn may_pass(error: &reqwest::Error) -> bool {
    error.status().is_none_or(|status| matches!(status.as_u16(), 408 | 429 | 500..))
}

pub fn cannot_fetch(address: &str, cause: impl ToString) -> Error {
    Error::Fetch { address: shown(address), cause: cause.to_string() }
}

/// A mirror's address may hold a login, which must not reach a message.
fn shown(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return "the registry's address".to_owned() };
    _ = (url.set_username(""), url.set_password(None));
    url.into()
}
