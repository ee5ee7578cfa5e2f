//! Quotes text, so that it is safe to type into a shell.

use crate::bash::without_comments;

/// One word for bash, in printable ASCII on one line: a terminal, readline and history all leave it alone.
pub fn quote(text: &str) -> String {
    let mut word = String::with_capacity(text.len() + 8);
    word.push_str("$'");
    text.bytes().for_each(|byte| escape(byte, &mut word));
    word.push('\'');
    word
}

/// Splits `text` into quoted words of at most about `size` bytes each.
pub fn quote_in_pieces(text: &str, size: usize) -> Vec<String> {
    let mut pieces = vec![String::new()];
    for byte in text.bytes() {
        match pieces.last_mut() {
            Some(piece) if piece.len() < size => escape(byte, piece),
            _ => escape(byte, pieces.push_mut(String::new())),
        }
    }
    pieces.iter().map(|piece| format!("$'{piece}'")).collect()
}

/// A format that makes `printf` write exactly these bytes, NULs included.
pub fn for_printf(bytes: &[u8]) -> String {
    let mut format = String::from("'");
    for &byte in bytes {
        match byte {
            b'%' => format.push_str("%%"),
            _ => escape(byte, &mut format),
        }
    }
    format + "'"
}

fn escape(byte: u8, word: &mut String) {
    match byte {
        b'\n' => word.push_str("\\n"),
        b'\\' => word.push_str("\\\\"),
        b' '..=b'~' if byte != b'\'' && byte != b'!' => word.push(char::from(byte)),
        _ => word.push_str(&format!("\\{byte:03o}")),
    }
}

/// One of runbook's own scripts, with a value for each of its variables.
pub fn script(text: &str, variables: &[(&str, &str)]) -> String {
    let set = variables.iter().map(|(name, value)| format!("{name}={}\n", quote(value)));
    set.chain([without_comments(text)]).collect()
}

#[cfg(test)]
mod tests {
    use super::{for_printf, quote_in_pieces};

    fn printed_by(script: String) -> Vec<u8> {
        duct::cmd!("bash", "-c", script).stdout_capture().run().unwrap().stdout
    }

    #[test]
    fn bash_reads_back_every_character_however_it_was_cut() {
        let text: String = (1..=0x17f).filter_map(char::from_u32).chain("\\n1'7".chars()).collect();
        assert_eq!(printed_by(format!("printf %s {}", quote_in_pieces(&text, 7).join(" "))), text.as_bytes());
    }

    #[test]
    fn printf_writes_every_byte() {
        let bytes: Vec<u8> = (0..=255).chain(*b"\x001%s\\c").collect();
        assert_eq!(printed_by(format!("printf -- {}", for_printf(&bytes))), bytes);
    }
}
