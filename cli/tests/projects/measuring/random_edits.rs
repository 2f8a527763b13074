//! Whatever is edited, the cache gives the answer of a fresh run.

use super::*;

/// Each has a throw of its name, which fires while the input's value is `y`.
const INPUTS: [&str; 9] =
    ["source", "test", "setting", "variable", "anyVariable", "rootFile", "ignoredResource", "fileOutside", "listing"];
const VARIABLE: &str = "SHOP_MODE";
const OTHER_VARIABLE: &str = "SHOP_OTHER_MODE";
/// What follows `y` or `n` in a variable, and must be stored nowhere.
const MARKER: &str = "-of-no-ones-business";

struct Fixture {
    project: TestProject,
    outside: TestProject,
    variables: BTreeMap<&'static str, String>,
}

impl Fixture {
    fn new() -> Self {
        let project = TestProject::with(&[(CHECKS, &checks(&INPUTS)), (".gitignore", "*.local\ndrop/")]);
        let outside = TestProject::empty("outside");
        let conditions = [
            ("source", "Mode.value() == 'y'".to_owned()),
            ("setting", r#"System.getProperty("mode").equals("y")"#.into()),
            ("variable", format!(r#"System.getenv("{VARIABLE}").startsWith("y")"#)),
            ("anyVariable", format!(r#"System.getenv().get("{OTHER_VARIABLE}").startsWith("y")"#)),
            ("rootFile", r#"new java.io.FileInputStream("cases.json").read() == 'y'"#.into()),
            ("ignoredResource", r#"getClass().getResourceAsStream("/mode.local").read() == 'y'"#.into()),
            ("fileOutside", format!("java.nio.file.Files.exists(java.nio.file.Path.of({:?}))", outside.root.join("y"))),
            ("listing", r#"java.util.Arrays.asList(new java.io.File("drop").list()).contains("y")"#.into()),
        ];
        for (number, (input, condition)) in conditions.iter().enumerate() {
            let test = format!("@Test void t() throws Exception {{ if ({condition}) {} }}", firing(input));
            write_test(&project, &format!("Input{number}Test"), &test);
        }
        let mut fixture = Self { project, outside, variables: BTreeMap::new() };
        for input in INPUTS {
            fixture.set(input, "n");
        }
        fixture
    }

    fn set(&mut self, input: &str, value: &str) {
        let project = &self.project;
        let only_file_in = |folder: PathBuf| {
            let _ = std::fs::remove_dir_all(&folder);
            project.write(folder.join(value), "");
        };
        match input {
            "source" => project.write(
                "src/main/java/a/Mode.java",
                format!("package a; class Mode {{ static char value() {{ return '{value}'; }} }}"),
            ),
            "test" => write_test(
                project,
                "EditedTest",
                &format!("@Test void t() {{ if (\"{value}\".equals(\"y\")) {} }}", firing("test")),
            ),
            "setting" => {
                project.describe_build(&format!("jvm_args = ['-Dmode={value}']\nclasspath = ['resources']"));
            }
            "variable" => _ = self.variables.insert(VARIABLE, format!("{value}{MARKER}")),
            "anyVariable" => _ = self.variables.insert(OTHER_VARIABLE, format!("{value}{MARKER}")),
            "rootFile" => project.write("cases.json", value),
            "ignoredResource" => project.write("resources/mode.local", value),
            "fileOutside" => only_file_in(self.outside.root.clone()),
            _ => only_file_in(project.root.join("drop")),
        }
    }

    fn scan(&self, more: &[&str]) -> Ran {
        let mut command = self.project.command(&[&["scan", "--format", "json"], more].concat());
        Ran::of(command.envs(&self.variables)).ended(0)
    }
}

#[test]
fn after_any_edit_the_cached_scan_is_that_of_no_cache() {
    let mut random = fastrand::Rng::with_seed(19);
    let mut edits = INPUTS.to_vec();
    edits.extend((0..5).map(|_| INPUTS[random.usize(..INPUTS.len())]));
    random.shuffle(&mut edits);
    // One keeps its cache through all edits, and the other never uses it.
    let (mut cached, mut fresh) = (Fixture::new(), Fixture::new());
    let mut switched_on = std::collections::BTreeSet::new();
    cached.scan(&[]);

    for input in edits {
        let is_on = !switched_on.remove(input) && switched_on.insert(input);
        for fixture in [&mut cached, &mut fresh] {
            fixture.set(input, if is_on { "y" } else { "n" });
        }
        let report = cached.scan(&[]).json();

        assert_eq!(report, fresh.scan(&["--no-cache"]).json(), "after {input}");
        assert_eq!(std::collections::BTreeSet::from_iter(covered(&report)), switched_on, "after {input}");
    }

    assert_eq!(cached.scan(&[]).stderr, "");
    for file in throwline_host::content::files_under([&cached.project.root.join(".throwline")]) {
        assert!(!cached.project.text(file.to_str().unwrap()).contains(MARKER), "{}", file.display());
    }
}
