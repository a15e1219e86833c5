//! A relay on loopback that forwards packets as iroh's does, or fails in a chosen way.

use std::io::Cursor;
use std::net::{IpAddr, TcpListener};
use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use iroh::tls::CaTlsConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio_rustls::TlsAcceptor;
use tokio_websockets::{Message, ServerBuilder, WebSocketStream};

use crate::Relay;
use crate::endpoint::RelayContext;

/// The mock relay's host name. Only [`lookup`] resolves it.
const NAME: &str = "relay.test";

// The first byte of a frame of the relay protocol.
const CHALLENGE: u8 = 0;
const CONFIRM: u8 = 2;
const DENY: u8 = 3;
const SEND: u8 = 4;
const SEND_BATCH: u8 = 5;
const DELIVER: u8 = 6;
const DELIVER_BATCH: u8 = 7;
const PING: u8 = 9;
const PONG: u8 = 10;

#[derive(Clone, Copy)]
pub(super) enum Behaviour {
    Forward,
    /// Accepts connections, and sends nothing.
    Silent,
    HttpStatus(u16),
    NewerProtocol,
    Deny(&'static str),
}

/// Each client's key and queue. As at a real relay, the latest client with a key gets its packets.
type Clients = Arc<Mutex<Vec<(Vec<u8>, mpsc::UnboundedSender<Vec<u8>>)>>>;

pub(super) struct MockRelay {
    pub(super) relay: Relay,
    clients: Clients,
    _running: oneshot::Sender<()>,
}

/// A self-signed certificate for [`NAME`].
fn certificate() -> CertificateDer<'static> {
    CertificateDer::from_pem_slice(include_bytes!("mock_relay.pem")).unwrap()
}

pub(super) fn trust() -> CaTlsConfig {
    CaTlsConfig::custom_roots([certificate()])
}

pub(super) fn lookup(name: &str) -> std::io::Result<Vec<IpAddr>> {
    (name == NAME).then(|| vec![[127, 0, 0, 1].into()]).ok_or(std::io::ErrorKind::NotFound.into())
}

/// A context that resolves only the mock relay's name, and trusts only its certificate.
pub(super) fn relay_context() -> RelayContext {
    RelayContext::new(lookup, trust())
}

impl MockRelay {
    pub(super) fn start(behaviour: Behaviour) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let relay = format!("https://{NAME}:{}", listener.local_addr().unwrap().port()).parse().unwrap();
        let key = PrivateKeyDer::from_pem_slice(include_bytes!("mock_relay.key")).unwrap();
        let tls = rustls::ServerConfig::builder_with_provider(iroh_relay::tls::default_provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate()], key);
        let tls = TlsAcceptor::from(Arc::new(tls.unwrap()));
        let (running, mut stopped) = oneshot::channel();
        let mock = Self { relay, clients: Clients::default(), _running: running };
        let clients = mock.clients.clone();
        std::thread::spawn(move || {
            super::block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                loop {
                    tokio::select! {
                        Ok((stream, _)) = listener.accept() => {
                            tokio::spawn(serve(stream, tls.clone(), behaviour, clients.clone()));
                        }
                        _ = &mut stopped => break,
                    }
                }
            })
        });
        mock
    }

    /// How many times an endpoint with this key has connected.
    pub(super) fn registrations(&self, key: iroh::PublicKey) -> usize {
        self.clients.lock().unwrap().iter().filter(|(known, _)| known == key.as_bytes()).count()
    }
}

async fn serve(stream: TcpStream, tls: TlsAcceptor, behaviour: Behaviour, clients: Clients) -> Option<()> {
    if let Behaviour::Silent = behaviour {
        std::future::pending::<()>().await;
    }
    stream.set_nodelay(true).ok()?;
    let (mut reader, mut writer) = tokio::io::split(tls.accept(stream).await.ok()?);
    let mut request = Vec::new();
    while !request.ends_with(b"\r\n\r\n") {
        request.push(reader.read_u8().await.ok()?);
    }
    let status = match behaviour {
        _ if request.starts_with(b"GET /ping") => Some(200),
        Behaviour::HttpStatus(status) => Some(status),
        _ => None,
    };
    if let Some(status) = status {
        writer
            .write_all(format!("HTTP/1.1 {status} Mock\r\ncontent-length: 0\r\n\r\n").as_bytes())
            .await
            .ok()?;
        return writer.shutdown().await.ok();
    }

    let protocol = if let Behaviour::NewerProtocol = behaviour { "iroh-relay-v99" } else { "iroh-relay-v2" };
    let server = ServerBuilder::new()
        .add_header("sec-websocket-protocol".parse().ok()?, protocol.parse().ok()?)
        .ok()?;
    let stream = tokio::io::join(Cursor::new(request).chain(reader), writer);
    let (_, mut socket) = server.accept(stream).await.ok()?;
    socket.send(Message::binary([&[CHALLENGE][..], &[0; 16]].concat())).await.ok()?;
    let key = socket.next().await?.ok()?.as_payload().get(1..33)?.to_vec();
    if let Behaviour::Deny(reason) = behaviour {
        return socket.send(Message::binary(postcard::to_stdvec(&(DENY, reason)).ok()?)).await.ok();
    }
    forward(socket, key, clients).await
}

async fn forward(
    mut socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin>,
    key: Vec<u8>,
    clients: Clients,
) -> Option<()> {
    let (queue, mut queued) = mpsc::unbounded_channel();
    queue.send(vec![CONFIRM]).ok()?;
    clients.lock().unwrap().push((key.clone(), queue.clone()));
    loop {
        let message = tokio::select! {
            frame = queued.recv() => {
                socket.send(Message::binary(frame?)).await.ok()?;
                continue;
            }
            message = socket.next() => message?.ok()?,
        };
        match message.as_payload().split_first()? {
            (&PING, data) => queue.send([&[PONG], data].concat()).ok()?,
            (&kind @ (SEND | SEND_BATCH), rest) => {
                let (to, packets) = rest.split_at_checked(key.len())?;
                let kind = if kind == SEND { DELIVER } else { DELIVER_BATCH };
                let clients = clients.lock().unwrap();
                if let Some((_, queue)) = clients.iter().rfind(|(key, queue)| key == to && !queue.is_closed())
                {
                    _ = queue.send([&[kind], &key[..], packets].concat());
                }
            }
            _ => {}
        }
    }
}
