//! The objects through which process-wide state is changed, and their members.

use super::site::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Os,
    Sys,
    /// `os.environ`, `sys.path`, `sys.modules` or `sys.argv`.
    State(Kind),
    /// A function that changes the state when it is called.
    Setter(Kind),
}

pub const MODULES: [(&str, Object); 2] = [("os", Object::Os), ("sys", Object::Sys)];

impl Object {
    pub fn module(name: &str) -> Option<Self> {
        MODULES.into_iter().find(|(known, _)| *known == name).map(|(_, module)| module)
    }

    pub fn members(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::Os => &[
                ("environ", Self::State(Kind::Environ)),
                ("chdir", Self::Setter(Kind::Cwd)),
                ("fchdir", Self::Setter(Kind::Cwd)),
                ("putenv", Self::Setter(Kind::Environ)),
                ("unsetenv", Self::Setter(Kind::Environ)),
            ],
            Self::Sys => &[
                ("path", Self::State(Kind::Path)),
                ("modules", Self::State(Kind::Modules)),
                ("argv", Self::State(Kind::Argv)),
            ],
            Self::State(_) | Self::Setter(_) => &[],
        }
    }

    pub fn member(self, name: &str) -> Option<Self> {
        match self {
            Self::State(kind) => {
                mutating_methods(kind).contains(&name).then_some(Self::Setter(kind))
            }
            _ => self.members().iter().find(|(known, _)| *known == name).map(|&(_, found)| found),
        }
    }
}

fn mutating_methods(kind: Kind) -> &'static [&'static str] {
    const MAPPING: &[&str] = &[
        "update",
        "pop",
        "setdefault",
        "clear",
        "popitem",
        "__setitem__",
        "__delitem__",
        "__ior__",
    ];
    const LIST: &[&str] = &[
        "insert",
        "append",
        "extend",
        "remove",
        "pop",
        "clear",
        "reverse",
        "sort",
        "__setitem__",
        "__delitem__",
        "__iadd__",
    ];
    match kind {
        Kind::Environ | Kind::Modules => MAPPING,
        Kind::Path | Kind::Argv => LIST,
        Kind::Cwd => &[],
    }
}
