//! The handshake, and the framing of packets.

use std::io::ErrorKind;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::error::{ErrorCode, JdwpError};

/// The largest packet that is sent or accepted.
pub const MAX_PACKET_SIZE: usize = 64 << 20;
const HEADER_SIZE: usize = 11;
const HANDSHAKE: &[u8] = b"JDWP-Handshake";
const REPLY_FLAG: u8 = 0x80;
const COMPOSITE_EVENT: [u8; 2] = [64, 100];

pub enum Packet {
    Reply {
        id: u32,
        outcome: Result<Vec<u8>, ErrorCode>,
    },
    Events(Vec<u8>),
    /// Android sends commands of its own.
    Other,
}

pub async fn handshake(stream: &mut TcpStream) -> Result<(), JdwpError> {
    stream.write_all(HANDSHAKE).await.map_err(|_| JdwpError::HandshakeClosed)?;
    let mut answer = [0; HANDSHAKE.len()];
    let mut length = 0;
    while length < answer.len() {
        length += stream.read(&mut answer[length..]).await.ok().filter(|&n| n > 0).ok_or(JdwpError::HandshakeClosed)?;
        if !HANDSHAKE.starts_with(&answer[..length]) {
            return Err(JdwpError::NotJdwp { answer: String::from_utf8_lossy(&answer[..length]).into_owned() });
        }
    }
    Ok(())
}

/// `None` when the packet would be too large.
pub fn command(id: u32, set: u8, number: u8, body: &[u8]) -> Option<Vec<u8>> {
    let length = Some(HEADER_SIZE + body.len()).filter(|&length| length <= MAX_PACKET_SIZE)? as u32;
    Some([&length.to_be_bytes()[..], &id.to_be_bytes(), &[0, set, number], body].concat())
}

pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> Result<Packet, JdwpError> {
    let length = stream.read_u32().await.map_err(lost)? as usize;
    if !(HEADER_SIZE..=MAX_PACKET_SIZE).contains(&length) {
        return Err(JdwpError::Malformed(format!("a packet of {length} bytes; the limit is {MAX_PACKET_SIZE}")));
    }
    let id = stream.read_u32().await.map_err(lost)?;
    let flags = stream.read_u8().await.map_err(lost)?;
    let code = stream.read_u16().await.map_err(lost)?;
    let mut body = vec![0; length - HEADER_SIZE];
    stream.read_exact(&mut body).await.map_err(lost)?;
    Ok(match (flags & REPLY_FLAG != 0, code) {
        (true, 0) => Packet::Reply { id, outcome: Ok(body) },
        (true, code) => Packet::Reply { id, outcome: Err(ErrorCode(code)) },
        (false, code) if code.to_be_bytes() == COMPOSITE_EVENT => Packet::Events(body),
        (false, _) => Packet::Other,
    })
}

pub fn lost(error: std::io::Error) -> JdwpError {
    let reason = match error.kind() {
        ErrorKind::UnexpectedEof => "the JVM ended or hung up".to_owned(),
        _ => error.to_string(),
    };
    JdwpError::Closed { reason }
}
