//! What lives as long as one connection.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hotproof_jdwp::commands::Command;
use hotproof_jdwp::{Client, JdwpError, Pending};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, OnceCell};

use crate::calls::JdkMethod;
use crate::classes::ClassIndex;
use crate::suspension::Suspensions;

pub struct Session {
    pub client: Arc<Client>,
    pub suspensions: Arc<Suspensions>,
    pub classes: Mutex<ClassIndex>,
    pub jdk_methods: Mutex<HashMap<String, JdkMethod>>,
    pub started_at: OnceCell<u64>,
    runtime: Handle,
}

impl Session {
    pub async fn start(stream: TcpStream, timeout: Duration) -> Result<Session, JdwpError> {
        let (client, events) = Client::start(stream, timeout).await?;
        let client = Arc::new(client);
        Ok(Session {
            suspensions: Suspensions::start(client.clone(), events),
            client,
            classes: Mutex::default(),
            jdk_methods: Mutex::default(),
            started_at: OnceCell::new(),
            runtime: Handle::current(),
        })
    }

    pub fn send<C: Command>(&self, command: C) -> Pending<C::Reply> {
        self.client.send(command)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let suspensions = self.suspensions.clone();
        self.runtime.spawn(async move { suspensions.leave().await });
    }
}
