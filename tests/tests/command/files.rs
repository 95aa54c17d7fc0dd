//! What the commands write, and what they leave alone.

use crate::{assert_refused, run, words};

#[test]
fn no_output_replaces_a_file_of_the_model() {
    let child = [("child.bp", &b"program Child extends \"burglary.bp\""[..])];
    for line in [
        "emit child.bp -o child.bp",
        "emit child.bp -o ./burglary.bp",
        "convert child.bp child.bp",
        "convert child.bp burglary.bp",
        "learn child.bp - --all -o burglary.bp",
    ] {
        assert_refused(&run(&words(line), &child), &["the model needs `"]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_a_pipe_is_written_to() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file.rs", "link.rs"].map(|name| folder.path().join(name));
    std::fs::write(&file, "").unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    run(&["emit", "burglary.bp", "-o", link.to_str().unwrap()], &[]).success();
    assert!(link.is_symlink() && file.metadata().unwrap().permissions().mode() & 0o777 == 0o640);

    let piped = run(&words("emit burglary.bp -o /dev/stdout"), &[]);
    assert_eq!(piped.success(), std::fs::read_to_string(file).unwrap());
}
