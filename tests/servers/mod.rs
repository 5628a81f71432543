//! Teams that merge on a server: `trueup sync`, the GitHub Action, and the jobs of `docs/ci.md`.

mod action;
mod page;
mod runner;
mod simulation;
mod sync;

use crate::sandbox::Sandbox;

/// A developer's clone, a bare `~/server.git`, and a job's clone `~/ci`.
struct Team(Sandbox);

impl Team {
    fn new() -> Self {
        Self::starting_with("")
    }

    /// These shell lines add to the first commit.
    fn starting_with(lines: &str) -> Self {
        let team = Self(Sandbox::new());
        team.0.write("../words.sh", include_str!("words.sh"));
        team.sh(&format!("write_project\n{lines}\npublish_project"));
        team
    }

    #[track_caller]
    fn sh(&self, lines: &str) -> String {
        self.0.sh(&format!(". ~/words.sh\n{lines}"))
    }

    /// What `trueup sync` prints in the job's clone, where it must exit with `code`.
    #[track_caller]
    fn sync(&self, code: i32, arguments: &str) -> String {
        let line = format!("trueup -C ~/ci sync {arguments}");
        if code == 0 { self.0.sh(&line) } else { self.0.fails(code, &line) }
    }

    #[track_caller]
    fn on_server(&self, arguments: &str) -> String {
        self.sh(&format!("server {arguments}"))
    }
}
