//! Answers RPCs for a pack, one a line: `cargo run --example host -- town.pack`.
//!
//! A line is a method, a space and its request, as in `townclock.v1.WorldService/CreateWorld {"worldId": "w"}`. The
//! answer is the gRPC code, a space and the reply.

#![allow(clippy::print_stdout, reason = "it shows what happens")]

use townclock::{Host, Town};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pack = std::fs::read(std::env::args().nth(1).ok_or("name a pack from `townclock build`")?)?;
    let mut host = Host::new(Town::from_pack(pack)?);
    for line in std::io::stdin().lines() {
        let line = line?;
        let (method, request) = line.split_once(' ').unwrap_or((&line, "{}"));
        match host.call_json(method, request) {
            Ok(reply) => println!("0 {reply}"),
            Err(refusal) => println!("{} {}", refusal.code(), refusal.to_json()),
        }
    }
    Ok(())
}
