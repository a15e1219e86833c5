//! Checks a relay's certificate on another thread, and remembers the verdict.
//!
//! rustls calls its verifier synchronously, and the operating system's verifier can block for ten seconds or
//! more: Windows downloads root certificates and revocation lists on demand. So a handshake that meets a new
//! certificate fails at once with [`CheckPending`], and a handshake after the check has finished finds the
//! cached verdict.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use iroh::tls::CaTlsConfig;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, Error, OtherError, SignatureScheme};
use tokio::sync::watch;

/// How many verdicts are cached, which also limits how many checks run at once.
const MAX_CERTIFICATES: usize = 16;

/// The result of checking a certificate chain, or `None` until the check has finished.
type Verdict = watch::Receiver<Option<Result<(), Error>>>;

/// The TLS error for a certificate that has no verdict yet. Await `finished`, then connect again.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the certificate is still being checked")]
pub(crate) struct CheckPending(Verdict);

impl CheckPending {
    pub(crate) async fn finished(mut self) {
        _ = self.0.wait_for(Option::is_some).await;
    }
}

#[derive(Debug, Clone, PartialEq)]
struct Chain {
    server: ServerName<'static>,
    certificate: CertificateDer<'static>,
    intermediates: Vec<CertificateDer<'static>>,
}

#[derive(Debug)]
pub(crate) struct BackgroundVerifier {
    trust: CaTlsConfig,
    provider: Arc<CryptoProvider>,
    /// The cached verdicts, oldest first.
    verdicts: Mutex<VecDeque<(Chain, Verdict)>>,
}

impl BackgroundVerifier {
    /// A configuration that accepts the same certificates as `trust`, but checks them in the background.
    pub(crate) fn wrap(trust: CaTlsConfig) -> CaTlsConfig {
        let provider = iroh_relay::tls::default_provider();
        let verifier = Arc::new(Self { trust, provider, verdicts: Mutex::default() });
        CaTlsConfig::custom_server_cert_verifier(Arc::new(move |_| Ok(verifier.clone())))
    }

    fn start_check(&self, chain: Chain, ocsp_response: Vec<u8>, now: UnixTime) -> Verdict {
        let (sender, verdict) = watch::channel(None);
        let trust = self.trust.clone();
        let provider = self.provider.clone();
        std::thread::spawn(move || {
            let Chain { server, certificate, intermediates } = &chain;
            let result = trust
                .server_cert_verifier(provider)
                .map_err(|error| Error::General(error.to_string()))
                .and_then(|verifier| {
                    verifier.verify_server_cert(certificate, intermediates, server, &ocsp_response, now)
                });
            sender.send_replace(Some(result.map(drop)));
        });
        verdict
    }
}

impl ServerCertVerifier for BackgroundVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        server: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let chain = Chain {
            server: server.to_owned(),
            certificate: certificate.clone().into_owned(),
            intermediates: intermediates.iter().cloned().map(CertificateDer::into_owned).collect(),
        };
        let mut verdicts = self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let pending = |verdict: &Verdict| Error::Other(OtherError(Arc::new(CheckPending(verdict.clone()))));
        if let Some((_, verdict)) = verdicts.iter().find(|(known, _)| *known == chain) {
            let result = verdict.borrow().clone().ok_or_else(|| pending(verdict))?;
            return result.map(|()| ServerCertVerified::assertion());
        }
        if verdicts.len() == MAX_CERTIFICATES {
            let finished = verdicts.iter().position(|(_, verdict)| verdict.borrow().is_some());
            let finished = finished.ok_or_else(|| pending(&verdicts[0].1))?;
            verdicts.remove(finished);
        }
        let verdict = self.start_check(chain.clone(), ocsp_response.to_vec(), now);
        verdicts.push_back((chain, verdict.clone()));
        Err(pending(&verdict))
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
