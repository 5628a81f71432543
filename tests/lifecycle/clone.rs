//! A wired clone of a small history, with an inventory, a census and a generator that reads the
//! inventory. Tests speak to it in the words of `words.sh`.

use std::sync::LazyLock;

use crate::sandbox::{Run, Sandbox};

pub const WORDS: &str = include_str!("words.sh");

static HISTORY: LazyLock<String> = LazyLock::new(|| {
    let repo = Sandbox::new();
    repo.sh(&[WORDS, include_str!("history.sh")].concat());
    repo.sh("git fast-export --all") + "\n"
});

pub struct WiredClone(pub Sandbox);

impl WiredClone {
    pub fn new() -> Self {
        Self::with_options("")
    }

    /// With these options of `git init`.
    pub fn with_options(options: &str) -> Self {
        let clone = Self(Sandbox::init("repo", options));
        clone.0.write("../history", &*HISTORY);
        clone.0.write("../words.sh", WORDS);
        clone.sh("git fast-import --quiet <~/history; git reset -q --hard
            trueup trust; trueup install; allow_for_an_old_git; begin");
        clone
    }

    #[track_caller]
    pub fn sh(&self, lines: &str) -> String {
        self.0.sh(&format!(". ~/words.sh\n{lines}"))
    }

    /// The lines succeed without a warning, and leave this many new commits, all of them true.
    #[track_caller]
    pub fn makes(&self, commits: usize, lines: &str) {
        let Run { code, stdout, stderr } = self.0.run(&format!(". ~/words.sh\n{lines}"));
        assert!(code == 0 && !stderr.contains("trueup: warning"), "{lines}\n{stdout}{stderr}");
        self.sh(&format!(
            r#"equal $(new_commits | wc -l) {commits}
            for commit in $(new_commits); do is_true $commit; done
            status_is ''
            equal "$(find .git -name 'rebase-*' -o -name sequencer -o -name '*.lock')" ''"#
        ));
    }
}

/// Tests of the form `name, new commits: "shell lines"`. See [`WiredClone::makes`].
macro_rules! scenarios {
    ($($name:ident, $commits:literal: $lines:literal;)*) => {$(
        #[test]
        fn $name() {
            crate::lifecycle::WiredClone::new().makes($commits, $lines);
        }
    )*};
}
pub(crate) use scenarios;
