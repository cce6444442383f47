//! Downloads a model from Hugging Face, once.

use std::path::PathBuf;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

use crate::{CONFIG, Error, Result, TOKENIZER, WEIGHTS, architectures};

const PATIENCE: Duration = Duration::from_secs(300);

/// Where models come from, and where they are kept.
pub struct Hub {
    /// Such as `https://huggingface.co`.
    pub endpoint: String,
    /// For a private or gated model. It does not follow a redirection.
    pub token: Option<String>,
    /// Gets a folder for each model.
    pub cache: PathBuf,
}

impl Hub {
    /// Hugging Face, or the hub that `HF_ENDPOINT` names, with the token in `HF_TOKEN`.
    pub fn from_environment(cache: PathBuf) -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Self { endpoint, token: variable("HF_TOKEN"), cache }
    }

    /// The folder of the model `OWNER/NAME`. Downloads what it lacks, and first tells `report` of each address.
    pub fn fetch(&self, name: &str, report: impl Fn(&str)) -> Result<PathBuf> {
        let is_plain = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        if !name.split_once('/').is_some_and(|(owner, model)| is_plain(owner) && is_plain(model)) {
            return Err(Error::Name(name.to_owned()));
        }
        let folder = self.cache.join(name);
        for file in [CONFIG, TOKENIZER, WEIGHTS] {
            let path = folder.join(file);
            if !path.exists() {
                let endpoint = self.endpoint.trim_end_matches('/');
                let url = format!("{endpoint}/{name}/resolve/main/{file}");
                report(&url);
                let mut body = self.get(&url)?.into_reader();
                std::fs::create_dir_all(&folder).map_err(locute_files::Error::at(&folder))?;
                locute_files::write_whole(&path, |file| std::io::copy(&mut body, file).map(drop))
                    .map_err(|cause| Error::Download { url, problem: cause.to_string() })?;
            }
            // The weights of a model that cannot be run are not worth the wait.
            if file == CONFIG {
                architectures::Config::read(&path)?;
            }
        }
        Ok(folder)
    }

    fn get(&self, url: &str) -> Result<ureq::Body> {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let agent = (ureq::Agent::config_builder().tls_config(tls.build()))
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE));
        let mut request = agent.build().new_agent().get(url);
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        request.call().map(|response| response.into_body()).map_err(|cause| {
            let problem = match cause {
                ureq::Error::StatusCode(status @ (401 | 403 | 404)) => {
                    format!("status {status}; there is no such file, or it needs an HF_TOKEN")
                }
                other => other.to_string(),
            };
            Error::Download { url: url.to_owned(), problem }
        })
    }
}
