//! The simulator workloads on madsim, built with `--cfg madsim`.
//! Usage: on-madsim ring|sleep|world COUNT
use madsim::net::Endpoint;
use madsim::runtime::Runtime;
use std::net::SocketAddr;
use std::time::Duration;

const RING_NODES: u64 = 8;
const TASKS: u64 = 100;

fn address(node: u64) -> SocketAddr {
    ([10, 0, 0, (node % RING_NODES) as u8 + 1], 1).into()
}

fn ring(hops: u64) {
    let runtime = Runtime::new();
    let nodes: Vec<_> = (0..RING_NODES)
        .map(|node| {
            let host = runtime.create_node().ip(address(node).ip()).build();
            host.spawn(async move {
                let endpoint = Endpoint::bind(address(node)).await.unwrap();
                madsim::time::sleep(Duration::from_secs(10)).await;
                for _ in 0..hops / RING_NODES {
                    if node == 0 {
                        endpoint.send_to(address(1), 0, &[0]).await.unwrap();
                    }
                    endpoint.recv_from(0, &mut [0]).await.unwrap();
                    if node != 0 {
                        endpoint.send_to(address(node + 1), 0, &[0]).await.unwrap();
                    }
                }
            })
        })
        .collect();
    runtime.block_on(async {
        for node in nodes {
            node.await.unwrap();
        }
    });
}

fn tasks<F>(task: fn(u64, u64) -> F, count: u64)
where
    F: std::future::Future<Output = ()> + Send + 'static,
{
    Runtime::new().block_on(async move {
        let started: Vec<_> = (0..TASKS)
            .map(|id| madsim::task::spawn(task(id, count)))
            .collect();
        for each in started {
            each.await.unwrap();
        }
    });
}

async fn sleeper(id: u64, sleeps: u64) {
    for _ in 0..sleeps {
        madsim::time::sleep(Duration::from_millis(id + 1)).await;
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let count: u64 = arguments[2].parse().unwrap();
    match arguments[1].as_str() {
        "ring" => ring(count),
        "sleep" => tasks(sleeper, count / TASKS),
        _ => (0..count).for_each(|_| tasks(|_, _| madsim::task::yield_now(), 0)),
    }
}
