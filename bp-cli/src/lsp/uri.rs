//! Between paths and `file:` URIs, as editors spell them.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The file that `uri` names. A buffer that has none gets a name in the working folder.
pub fn to_path(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else {
        return uri.replace(['/', '\\', ':'], "-").into();
    };
    let local = ["//localhost/", "///"].into_iter().find_map(|start| rest.strip_prefix(start));
    let path = local.map_or_else(|| rest.to_owned(), |path| format!("/{path}"));
    let path = percent_decode_str(&path).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    path.strip_prefix('/').filter(|_| has_drive).unwrap_or(&path).into()
}

pub fn of(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let slashes = match path.as_bytes() {
        // A share, whose host stands where a URI has its own.
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{slashes}{}", utf8_percent_encode(&path, ESCAPED))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_same_file() {
        let path = Path::new("/my bots/é#1.bp");
        assert_eq!(of(path), "file:///my%20bots/%C3%A9%231.bp");
        for uri in [&of(path), "file:/my bots/é%231.bp", "file://localhost/my%20bots/%c3%a9%231.bp"]
        {
            assert_eq!(to_path(uri), path);
        }
    }
}
