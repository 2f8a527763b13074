//! A runner JVM in an extension's role, which answers each message with one reply.

use crate::channel::{Channel, Lost};
use crate::launch::Launch;
use crate::protocol::{Role, key_value_lines, read_reply};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;
use std::time::Duration;
use throwline_core::Result;

/// Its JVM starts with the first message, and again after it has hung or ended.
pub struct Session {
    launch: Launch,
    role: Role,
    temporary: PathBuf,
    channel: Option<Channel>,
}

impl Session {
    /// `temporary` is the JVM's temporary folder.
    pub fn new(launch: Launch, role: Role, temporary: PathBuf) -> Self {
        Self { launch, role, temporary, channel: None }
    }

    /// Whether the next message goes to the JVM that answered the last one.
    pub fn is_running(&mut self) -> bool {
        self.channel.take_if(Channel::has_ended);
        self.channel.is_some()
    }

    /// Fails only if no JVM can be started, or if the reply is no `T`.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        message: &impl Serialize,
        limit: Duration,
    ) -> Result<std::result::Result<T, Lost>> {
        let start = || self.launch.open(self.role, &[], &self.temporary);
        match Channel::exchange(&mut self.channel, start, &key_value_lines(message)?, limit)? {
            Ok(line) => Ok(Ok(read_reply(&line)?)),
            Err(lost) => Ok(Err(lost)),
        }
    }
}
