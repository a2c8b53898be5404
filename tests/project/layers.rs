use std::fs;

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;

use crate::source;

#[test]
fn each_module_imports_only_from_those_before_it() {
    let library = fs::read_to_string(source("src/lib.rs")).unwrap();
    let modules = library.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
    let modules = modules.collect_vec();
    assert_eq!((modules[0], modules[modules.len() - 1]), ("study", "cli"));
    for (place, module) in modules.iter().enumerate().take(modules.len() - 1) {
        let later =
            Regex::new(&format!(r"crate::(\{{[^;]*)?\b({})\b(::|,|\}}|;)", modules[place + 1..].join("|"))).unwrap();
        for file in WalkDir::new(source("src").join(module))
            .into_iter()
            .map(Result::unwrap)
            .filter(|file| file.path().is_file())
        {
            let text = fs::read_to_string(file.path()).unwrap();
            assert_eq!(later.find(&text).map(|found| found.as_str()), None, "in {}", file.path().display());
            assert!(*module == "window" || !text.contains("bevy::"), "{} uses Bevy", file.path().display());
        }
    }
}
