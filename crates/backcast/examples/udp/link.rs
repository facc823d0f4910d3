//! A UDP socket that delays and drops what it sends.

use crate::Result;
use serde::{Serialize, de::DeserializeOwned};
use std::collections::VecDeque;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_millis(50);
const LOSS: f32 = 0.1;

pub struct Link {
    socket: UdpSocket,
    in_flight: VecDeque<(Instant, Vec<u8>)>,
    rng: fastrand::Rng,
}

impl Link {
    /// Two ends on free loopback ports, each of which hears only the other.
    pub fn pair() -> Result<(Self, Self)> {
        let (a, b) = (Self::bind(1)?, Self::bind(2)?);
        a.socket.connect(b.socket.local_addr()?)?;
        b.socket.connect(a.socket.local_addr()?)?;
        Ok((a, b))
    }

    fn bind(seed: u64) -> Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_read_timeout(Some(Duration::from_millis(1)))?;
        Ok(Self { socket, in_flight: VecDeque::new(), rng: fastrand::Rng::with_seed(seed) })
    }

    pub fn send(&mut self, message: &impl Serialize) -> Result<()> {
        if self.rng.f32() >= LOSS {
            self.in_flight.push_back((Instant::now() + DELAY, postcard::to_stdvec(message)?));
        }
        Ok(())
    }

    /// Sends what is due, and waits up to a millisecond for a message. A malformed one counts as lost.
    pub fn poll<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        use ErrorKind::{ConnectionRefused, ConnectionReset, Interrupted, TimedOut, WouldBlock};
        let mut packet = [0; 512];
        match self.flush().and_then(|()| self.socket.recv(&mut packet)) {
            Ok(length) => Ok(postcard::from_bytes(&packet[..length]).ok()),
            Err(e) if matches!(e.kind(), WouldBlock | TimedOut | Interrupted) => Ok(None),
            // The other end has finished its match.
            Err(e) if matches!(e.kind(), ConnectionRefused | ConnectionReset) => Ok(None),
            Err(e) => Err(e.into()),
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        while let Some((_, packet)) = self.in_flight.pop_front_if(|(due, _)| *due <= Instant::now()) {
            self.socket.send(&packet)?;
        }
        Ok(())
    }
}
