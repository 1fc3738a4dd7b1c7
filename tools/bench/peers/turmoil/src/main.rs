//! The simulator workloads on turmoil. Usage: on-turmoil ring|sleep|world COUNT
use std::net::Ipv4Addr;
use std::time::Duration;
use turmoil::net::UdpSocket;

const RING_NODES: u64 = 8;
const TASKS: u64 = 100;

/// Without latency a hop takes one tick, which is the least that turmoil can do.
fn world<'a>() -> turmoil::Sim<'a> {
    turmoil::Builder::new()
        .simulation_duration(Duration::from_secs(1 << 30))
        .min_message_latency(Duration::ZERO)
        .max_message_latency(Duration::ZERO)
        .build()
}

fn ring(hops: u64) -> turmoil::Result {
    let mut sim = world();
    for node in 0..RING_NODES {
        sim.client(format!("n{node}"), async move {
            let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 1)).await?;
            let next = (turmoil::lookup(format!("n{}", (node + 1) % RING_NODES)), 1);
            tokio::time::sleep(Duration::from_millis(5)).await;
            for _ in 0..hops / RING_NODES {
                if node == 0 {
                    socket.send_to(&[0], next).await?;
                }
                socket.recv_from(&mut [0]).await?;
                if node != 0 {
                    socket.send_to(&[0], next).await?;
                }
            }
            Ok(())
        });
    }
    sim.run()
}

fn tasks<F>(task: fn(u64, u64) -> F, count: u64) -> turmoil::Result
where
    F: std::future::Future<Output = ()> + 'static,
{
    let mut sim = world();
    sim.client("host", async move {
        let started: Vec<_> = (0..TASKS)
            .map(|id| tokio::task::spawn_local(task(id, count)))
            .collect();
        for each in started {
            each.await?;
        }
        Ok(())
    });
    sim.run()
}

async fn sleeper(id: u64, sleeps: u64) {
    for _ in 0..sleeps {
        tokio::time::sleep(Duration::from_millis(id + 1)).await;
    }
}

fn main() -> turmoil::Result {
    let arguments: Vec<String> = std::env::args().collect();
    let count: u64 = arguments[2].parse()?;
    match arguments[1].as_str() {
        "ring" => ring(count),
        "sleep" => tasks(sleeper, count / TASKS),
        _ => (0..count).try_for_each(|_| tasks(|_, _| tokio::task::yield_now(), 0)),
    }
}
