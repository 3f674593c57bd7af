//! A slow link on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

/// Gives a port that leads to that one at 10 Mbit/s each way, for as long as the tests run.
pub fn slow_link_to(port: u16) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Ok(far) = TcpStream::connect(("127.0.0.1", port)) else { continue };
            for (from, to) in [(&near, &far), (&far, &near)] {
                let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                std::thread::spawn(move || pump(from, to));
            }
        }
    });
    own_port
}

fn pump(mut from: TcpStream, mut to: TcpStream) {
    const NANOSECONDS_A_BYTE: u64 = 800;
    let mut buffer = [0; 32 << 10];
    _ = to.set_nodelay(true);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        std::thread::sleep(Duration::from_nanos(count as u64 * NANOSECONDS_A_BYTE));
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Both);
}
