//! Tells, without starting git, that a setting is surely not made.
//!
//! `git config` takes as long as a whole small merge, and few people set what a driver asks for.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use bstr::ByteSlice;

/// Whether some source of git's settings has `name`, in lower case, or includes another source.
pub fn may_mention(name: &str) -> bool {
    let mentions = |text: &[u8]| {
        let text = text.to_ascii_lowercase();
        text.contains_str(name) || text.contains_str("include")
    };
    let file_mentions = |file: PathBuf| match fs::read(file) {
        Ok(text) => mentions(&text),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    };
    let mut variables =
        env::vars_os().filter(|(key, _)| key.as_encoded_bytes().starts_with(b"GIT_CONFIG"));
    variables.any(|(_, value)| mentions(value.as_encoded_bytes()))
        || files().is_none_or(|files| files.into_iter().any(file_mentions))
}

/// Every file that git might read. `None` in a repository whose folder is not simply `.git`.
fn files() -> Option<Vec<PathBuf>> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    if variable("GIT_DIR").or(variable("GIT_COMMON_DIR")).is_some() || Path::new("HEAD").exists() {
        return None;
    }
    let mut files = vec![PathBuf::from("/etc/gitconfig")];
    files.extend(
        ["GIT_CONFIG", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"]
            .map(variable)
            .into_iter()
            .flatten(),
    );
    files.extend(variable("XDG_CONFIG_HOME").map(|folder| folder.join("git/config")));
    if let Some(home) = variable("HOME") {
        files.extend([home.join(".gitconfig"), home.join(".config/git/config")]);
    }
    // The system's file lies in some folder above git's own programs. The second name is Apple's.
    for prefix in variable("GIT_EXEC_PATH").iter().flat_map(|programs| programs.ancestors().skip(2))
    {
        files.extend([prefix.join("etc/gitconfig"), prefix.join("share/git-core/gitconfig")]);
    }
    // Below a `.git` that is a file, reading fails in another way than by finding nothing.
    let here = env::current_dir().ok()?;
    if let Some(git_dir) = here.ancestors().map(|it| it.join(".git")).find(|it| it.exists()) {
        files.extend([git_dir.join("config"), git_dir.join("config.worktree")]);
    }
    Some(files)
}
