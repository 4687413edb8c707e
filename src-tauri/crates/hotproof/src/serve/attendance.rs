//! Whether the backend is still needed while no client is connected.

use std::{
    env,
    time::{Duration, Instant},
};

use hotproof_api::{ToolError, backend::ClientKind};

const STAY_VARIABLE: &str = "HOTPROOF_TERMINAL_STAY_SECONDS";
const TERMINAL_STAY: Duration = Duration::from_secs(600);
const FIRST_CLIENT_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
enum Awaited {
    FirstClient(Instant),
    /// Terminal commands count as one client, which stays between them.
    NextCommand(Instant),
    Nobody,
}

#[derive(Debug)]
pub struct Attendance {
    terminal_stay: Duration,
    awaited: Awaited,
}

impl Attendance {
    pub fn from_environment() -> Result<Self, ToolError> {
        let stay = match env::var(STAY_VARIABLE).ok().filter(|text| !text.is_empty()) {
            None => TERMINAL_STAY,
            Some(text) => text.parse::<u32>().map(|seconds| Duration::from_secs(seconds.into())).map_err(|_| {
                ToolError::invalid(format!("{STAY_VARIABLE} must be a whole number of seconds, not {text}."))
            })?,
        };
        Ok(Self::new(stay, Instant::now()))
    }

    pub fn new(terminal_stay: Duration, now: Instant) -> Self {
        Self { terminal_stay, awaited: Awaited::FirstClient(now + FIRST_CLIENT_PATIENCE) }
    }

    pub fn client_left(&mut self, kind: ClientKind, now: Instant) {
        if kind == ClientKind::Terminal {
            self.awaited = Awaited::NextCommand(now + self.terminal_stay);
        } else if let Awaited::FirstClient(_) = self.awaited {
            self.awaited = Awaited::Nobody;
        }
    }

    pub fn stop_waiting(&mut self) {
        self.awaited = Awaited::Nobody;
    }

    /// Once the terminal's stay has ended, a program that another client launches does not bring it back.
    pub fn awaits_someone(&mut self, now: Instant, programs_run: bool) -> bool {
        let awaits = match self.awaited {
            Awaited::FirstClient(until) => now < until,
            Awaited::NextCommand(until) => now < until || programs_run,
            Awaited::Nobody => false,
        };
        if !awaits {
            self.stop_waiting();
        }
        awaits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_client_is_awaited_once_and_not_for_ever() {
        let start = Instant::now();
        let mut unvisited = Attendance::new(TERMINAL_STAY, start);
        assert!(unvisited.awaits_someone(start + FIRST_CLIENT_PATIENCE / 2, false));
        assert!(!unvisited.awaits_someone(start + FIRST_CLIENT_PATIENCE, false));

        let mut visited = Attendance::new(TERMINAL_STAY, start);
        visited.client_left(ClientKind::Mcp, start);
        assert!(!visited.awaits_someone(start, true));
    }

    #[test]
    fn the_terminal_stays_after_its_last_command_and_while_a_program_runs() {
        let start = Instant::now();
        let mut attendance = Attendance::new(TERMINAL_STAY, start);
        attendance.client_left(ClientKind::Terminal, start);
        attendance.client_left(ClientKind::Terminal, start + TERMINAL_STAY / 2);
        attendance.client_left(ClientKind::Window, start + TERMINAL_STAY / 2);
        assert!(attendance.awaits_someone(start + TERMINAL_STAY, false));

        let late = start + TERMINAL_STAY * 2;
        let answers = [true, false, true].map(|programs_run| attendance.awaits_someone(late, programs_run));
        assert_eq!(answers, [true, false, false]);
    }
}
