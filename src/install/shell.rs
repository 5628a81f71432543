//! The shell text of hooks and drivers. It runs on every commit and pick, so up to the program
//! that it starts it uses only the shell's built-in commands.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::programs::Programs;
use crate::lifecycle::Hook;
use crate::merge::Driver;

/// The second line of every hook file that is ours.
pub const MARKER: &str = "# Written by `trueup install`; `trueup uninstall` removes it.";

/// Git LFS shows the top of the file when it refuses to overwrite it.
const HINT: &str = "# Another program may overwrite this file: run `trueup install` afterwards, and both will run.";

/// The last line that is ours. People and installers append to hook files.
const END: &str = "# trueup rewrites all of the above. Lines below are kept.\n";

/// The forwarding folder, from the top of the main worktree.
pub const RELATIVE_FOLDER: &str = ".git/trueup/hooks";

/// The hooks to whose standard input git writes.
const FED_BY_GIT: [&str; 5] =
    ["post-rewrite", "pre-push", "pre-receive", "post-receive", "reference-transaction"];

/// In `GIT_EXEC_PATH` from git 2.54 on, which also runs the hooks that its configuration names.
pub const SIGN_OF_CONFIGURED_HOOKS: &str = "git-history";

/// Gives the next step all of the hook's input, which the one before may have read.
const REWIND: &str =
    "input=$(cat)\nrewind() {\n\ttest -z \"$input\" || exec <<END\n$input\nEND\n}\n";

/// One hook file: trueup's own part, and the hooks in whose place it stands.
pub struct Script<'a> {
    pub name: &'a str,
    /// The hook that was in this file's place, by its path from this file's folder.
    pub displaced: Option<PathBuf>,
    /// Lefthook overwrites this file whenever it runs after a change to its configuration.
    pub displaced_is_lefthook: bool,
    /// Whether to run the hook of the `core.hooksPath` that ours overrides.
    pub forwards: bool,
}

/// Each line looks in this folder before it tries `PATH`.
impl Programs {
    /// For `merge.NAME.driver`. Git would leave ours, unmarked, if the program were simply missing.
    /// Notices go to stderr, since `git merge-tree` prints its result on stdout.
    pub fn driver_line(&self, driver: &Driver) -> String {
        let name = driver.binary();
        let path = self.quoted(&name).replace('%', "%%");
        format!(
            "exec >&2; set -- %O %A %B --path %P --marker-size %L --labels %S %X %Y; \
             test -x {path} && exec {path} \"$@\"; \
             command -v {name} >/dev/null && exec {name} \"$@\"; \
             echo '{}'; \
             git merge-file --marker-size %L -L ours -L base -L theirs %A %O %B || exit 1",
            missing(&name, "git merges by line")
        )
    }

    /// For `hook.NAME.command`, to which git appends the hook's arguments.
    pub fn hook_line(&self, hook: Hook) -> String {
        format!("run() {{ {}; }}; run", self.hook_commands(hook, true).join("; "))
    }

    pub fn hook_file(&self, script: &Script) -> String {
        let mut steps = Vec::new();
        if let Some(path) = &script.displaced {
            steps.push(("displaced_hook", self.displaced_commands(script, path)));
        }
        if script.forwards {
            steps.push(("overridden_hook", forwarding_commands(script.name)));
        }
        if script.name == "pre-push" && steps.is_empty() {
            steps.push(("git_lfs", vec![lfs_command("${0%/*}/..")]));
        }
        if let Some(hook) = Hook::ALL.into_iter().find(|hook| hook.name() == script.name) {
            // Such a git has run ours already.
            let sign = SIGN_OF_CONFIGURED_HOOKS;
            let mut commands = vec![format!(r#"test -e "$GIT_EXEC_PATH/{sign}" && return"#)];
            commands.extend(self.hook_commands(hook, false));
            // Formatters restage files before we derive. Notifiers see the commit once it is
            // settled, and nothing is uploaded for a push that we refuse.
            let place = if hook == Hook::PreCommit { steps.len() } else { 0 };
            steps.insert(place, ("trueup", commands));
        }

        let mut text = format!("#!/bin/sh\n{MARKER}\n{HINT}\n");
        for (name, commands) in &steps {
            text += &format!("run_{name}() {{\n\t{}\n}}\n", commands.join("\n\t"));
        }
        let mut calls: Vec<_> =
            steps.iter().map(|(name, _)| format!(r#"run_{name} "$@""#)).collect();
        if steps.len() > 1 && FED_BY_GIT.contains(&script.name) {
            text += REWIND;
            // The last is for the lines that somebody may append.
            calls = calls.into_iter().flat_map(|call| ["rewind".into(), call]).collect();
            calls.push("rewind".into());
        }
        // The shell must not read on in a file that may have been overwritten.
        let then = if script.displaced_is_lefthook { ";" } else { " ||" };
        format!("{text}{}{then} exit\n{END}", calls.join(" && "))
    }

    fn hook_commands(&self, hook: Hook, is_last: bool) -> Vec<String> {
        let (name, path) = (hook.binary(), self.quoted(hook.binary()));
        let argument = hook.argument().map(|word| format!(" {word}")).unwrap_or_default();
        let mut commands = vec![r#"test "$TRUEUP" = 0 && return"#.to_owned()];
        commands.extend(hook.guard().map(|guard| format!("{guard} || return 0")));
        commands.push(format!("program={path}"));
        commands.push(format!(r#"test -x "$program" || program={name}"#));
        commands.push(format!(
            r#"command -v "$program" >/dev/null || {{ echo '{}' >&2; return 0; }}"#,
            missing(name, "derived files may go stale")
        ));
        // Git heeds no status after the fact, but prepare-commit-msg could block even `--no-verify`.
        let status_is_harmless = hook.may_stop_git() || hook.name().starts_with("post-");
        commands.push(match is_last && status_is_harmless {
            true => format!(r#"exec "$program"{argument} "$@""#),
            false if hook.may_stop_git() => format!(r#""$program"{argument} "$@""#),
            false => format!(r#""$program"{argument} "$@" || true"#),
        });
        commands
    }

    fn displaced_commands(&self, script: &Script, path: &Path) -> Vec<String> {
        let mut commands = vec![
            format!(r#"hook="${{0%/*}}"/{}"#, quote(&path.to_string_lossy())),
            r#"test -x "$hook" || return 0"#.to_owned(),
            r#""$hook" "$@""#.to_owned(),
        ];
        if script.displaced_is_lefthook {
            commands.extend([
                "status=$?".to_owned(),
                // Otherwise it renames this file to `HOOK.old`, and fails if that exists.
                "# By the word LEFTHOOK, lefthook knows that it may overwrite this file."
                    .to_owned(),
                r#"{ read -r _; read -r marker; } <"$0""#.to_owned(),
                format!(
                    r#"test "$marker" = {} || PATH={}:$PATH trueup install >/dev/null"#,
                    quote(MARKER),
                    quote(&self.0.to_string_lossy())
                ),
                r#"return "$status""#.to_owned(),
            ]);
        }
        commands
    }

    fn quoted(&self, program: &str) -> String {
        quote(&self.0.join(program).to_string_lossy())
    }
}

/// The folder is looked up on each run, so that a later change to the setting takes effect. It is
/// the last value before ours, of which there are one or two.
fn forwarding_commands(name: &str) -> Vec<String> {
    let without_hook = match name {
        "pre-push" => format!("{{ {}; return; }}", lfs_command("${0%/*}/../..")),
        _ => "return 0".into(),
    };
    vec![
        "newline='\n'".to_owned(),
        r#"folders="${0%/*}/../../hooks$newline$(git config --type=path --get-all core.hooksPath)""#
            .to_owned(),
        r#"folders=${folders%"$newline"*}"#.to_owned(),
        format!(r#"folders=${{folders%"$newline"{RELATIVE_FOLDER}}}"#),
        format!(r#"hook=${{folders##*"$newline"}}/{name}"#),
        format!(r#"test -x "$hook" || {without_hook}"#),
        r#""$hook" "$@""#.to_owned(),
    ]
}

/// Git LFS installs its pre-push hook by itself, but only into a free place, and we have taken that.
/// Without it, a push would leave the large files behind.
fn lfs_command(git_dir: &str) -> String {
    format!(
        r#"! command -v git-lfs >/dev/null || {{ test ! -d "{git_dir}/lfs/objects" && ! git config lfs.storage >/dev/null; }} || git lfs pre-push "$@""#
    )
}

/// What has been appended to a hook file of ours.
pub fn appended(text: &[u8]) -> &[u8] {
    text.split_once_str(END).map_or(b"", |(_, rest)| rest)
}

fn missing(program: &str, consequence: &str) -> String {
    format!(
        "trueup: warning: {program} is missing, so {consequence}; reinstall trueup and run `trueup install`"
    )
}

/// One word for the shell, whatever it holds.
pub fn quote(text: &str) -> String {
    // Paths hold no NUL, which is all that `shlex` refuses.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// Whether shell text names `program` by a path that exists, or by a name that is on `PATH`.
pub fn finds(text: &str, program: &str) -> bool {
    shlex::Shlex::new(text).any(|word| {
        let word = word.strip_prefix("program=").unwrap_or(&word).trim_end_matches(';');
        Path::new(word).ends_with(program) && which::which(word).is_ok()
    })
}
