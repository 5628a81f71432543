//! Sorting a file's strings by what they could name.

use ruff_text_size::TextSize;
use rustc_hash::FxHashSet;

use super::types::{MAX_PATH_BYTES, push_line};
use super::walk::Seen;

#[derive(Default)]
pub struct Sorted {
    pub dotted: String,
    pub paths: String,
    pub words: String,
    pub clues: String,
    /// Whether a string has Python's option `-m`.
    pub has_module_option: bool,
}

pub fn sort(seen: &Seen, read: &FxHashSet<TextSize>) -> Sorted {
    let (mut sorted, mut done, mut done_clues) =
        (Sorted::default(), FxHashSet::default(), FxHashSet::default());
    done.reserve(seen.strings.len());
    let mut composite = seen.pieces.clone();
    for &(offset, text) in &seen.strings {
        if text.is_empty() || read.contains(&offset) || !done.insert(text) {
            continue;
        }
        let shape = Shape::of(text);
        // One word and a dot, such as `"app."`, is mostly given to `startswith`.
        let is_prefix = text.strip_suffix('.').is_some_and(|start| start.contains('.'));
        if is_prefix || shape.has(BREAK | SPACE | SIGN) && may_hold_clues(text, &shape) {
            composite.push(text);
        }
        if shape.has(BREAK) || text.len() > MAX_PATH_BYTES {
            continue;
        }
        if shape.has(SLASH) {
            push_line(&mut sorted.paths, text);
        } else if shape.has(DOT) && is_dotted(text) {
            push_line(&mut sorted.dotted, text);
        } else if !shape.has(SPACE) || has_extension(text) {
            push_line(&mut sorted.words, text);
        }
    }
    sorted.has_module_option = done.contains("-m");
    for text in composite {
        sorted.has_module_option |= clues(text, |clue| {
            if done_clues.insert(clue) {
                push_line(&mut sorted.clues, clue);
            }
        });
    }
    sorted
}

/// Finds the paths and module names in a command, in code or in a template. Returns whether the
/// text has the option `-m`.
pub fn clues<'t>(text: &'t str, mut found: impl FnMut(&'t str)) -> bool {
    let (mut previous, mut has_module_option, mut start, mut shape) = ("", false, 0, 0);
    for (at, byte) in text.bytes().chain(*b" ").enumerate() {
        let class = CLASSES[usize::from(byte)];
        if class & (BREAK | SPACE | SIGN) == 0 {
            shape |= class;
            continue;
        }
        let word = &text[start..at];
        // A final dot ends a sentence, unless a name is filled in after it: `app.plugins.{name}`.
        let has_field = matches!(text.as_bytes().get(at), None | Some(b'{' | b'%'));
        let is_pattern = has_field && shape & DOT != 0 && (start == 0 || previous == "-m");
        let word = if is_pattern { word } else { word.trim_end_matches('.') };
        let is_path = shape & SLASH != 0 && word.len() > 2 && !text[..start].ends_with('<');
        let is_name = shape & DOT != 0 && word.contains('.');
        // As in `app.cli:main` and `app --help`.
        let is_command = start == 0 && (byte == b':' || text[at..].starts_with(" -"));
        let is_module = matches!(previous, "-m" | "import" | "from");
        if (is_pattern || is_path || is_name || is_command || is_module)
            && (1..=MAX_PATH_BYTES).contains(&word.len())
        {
            found(word);
        }
        has_module_option |= word == "-m";
        previous = if word.is_empty() { previous } else { word };
        (start, shape) = (at + 1, 0);
    }
    has_module_option
}

/// Spares most sentences a second look.
fn may_hold_clues(text: &str, shape: &Shape) -> bool {
    shape.has(SLASH | DOT | MARK) || text.contains("import ")
}

fn is_dotted(text: &str) -> bool {
    text.split('.').all(|part| {
        part.starts_with(|c: char| !c.is_ascii_digit())
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}

fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| {
        !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

const BREAK: u8 = 1;
const SPACE: u8 = 2;
/// Punctuation that parts the words of a command.
const SIGN: u8 = 4;
const SLASH: u8 = 8;
const DOT: u8 = 16;
/// What an option or an entry point has.
const MARK: u8 = 32;

/// Every string of every file passes through here, so each byte gets one look in a table.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128 {
        classes[byte as usize] = match byte {
            0..b' ' => BREAK,
            b' ' => SPACE,
            b'/' => SLASH,
            b'.' => DOT,
            b'-' => MARK,
            b':' => MARK | SIGN,
            b'_' | b'+' | b'@' => 0,
            _ if byte.is_ascii_punctuation() => SIGN,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The classes of bytes that a text holds.
struct Shape(u8);

impl Shape {
    fn of(text: &str) -> Self {
        Self(text.bytes().fold(0, |shape, byte| shape | CLASSES[usize::from(byte)]))
    }

    fn has(&self, classes: u8) -> bool {
        self.0 & classes != 0
    }
}
