//! Finding a JDK and its version.

use crate::Jdk;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::process;

const REMEDY: &str = "install a JDK and set JAVA_HOME to its folder";
const PROBE_LIMIT: Duration = Duration::from_secs(120);

impl Jdk {
    /// A line for the error of a build that wants another JDK.
    pub(crate) fn hint(remedy: &str) -> String {
        Self::installed().map(|jdk| format!("\nThe installed JDK is {}; {remedy}.", jdk.major)).unwrap_or_default()
    }

    /// The JDK in `home`. The `jre` folder of a JDK 8 stands for that JDK.
    pub fn at(home: &Path) -> Result<Jdk> {
        let home = fs::canonicalize(home)
            .map_err(|cause| Error::Environment(format!("there is no JDK at {}: {cause}; {REMEDY}", home.display())))?;
        let has = |home: &Path, tool: &str| Jdk { home: home.to_owned(), major: 0 }.tool(tool).is_file();
        let enclosing = if home.ends_with("jre") { home.parent() } else { None };
        let Some(found) = [Some(home.as_path()), enclosing].into_iter().flatten().find(|home| has(home, "javac"))
        else {
            let what = if has(&home, "java") { "is a Java runtime without a compiler" } else { "holds no JDK" };
            return Err(Error::Environment(format!("{} {what}; {REMEDY}", home.display())));
        };
        let mut jdk = Jdk { home: found.to_owned(), major: 0 };
        let version = match release_file_version(found) {
            Some(version) => version,
            None => java_property(&jdk.tool("java"), "java.specification.version")?,
        };
        jdk.major = major_version(&version).ok_or_else(|| {
            Error::Environment(format!("the JDK at {} has the unknown version {version:?}; {REMEDY}", found.display()))
        })?;
        Ok(jdk)
    }

    /// The JDK that `JAVA_HOME` names, else the one whose `javac` is on the `PATH`.
    pub fn installed() -> Result<Jdk> {
        if let Some(jdk) = Jdk::named_by("JAVA_HOME")? {
            return Ok(jdk);
        }
        let program = |name: &str| on_path(&format!("{name}{}", std::env::consts::EXE_SUFFIX));
        match program("javac").or_else(|| program("java")) {
            Some(program) => Jdk::of_program(&program),
            None => Err(Error::Environment(format!("no javac is on the PATH and JAVA_HOME is not set; {REMEDY}"))),
        }
    }

    /// The JDK that the user has chosen for throwline's own Java code.
    pub fn for_helpers() -> Result<Option<Jdk>> {
        Jdk::named_by("THROWLINE_JAVA_HOME")
    }

    fn named_by(variable: &str) -> Result<Option<Jdk>> {
        let home = std::env::var_os(variable).filter(|home| !home.is_empty());
        let jdk = home.map(|home| Jdk::at(Path::new(&home))).transpose();
        let remedy = REMEDY.replace("JAVA_HOME", variable);
        jdk.map_err(|error| Error::Environment(format!("{variable}: {}", error.to_string().replace(REMEDY, &remedy))))
    }

    /// The JDKs in the places where packages, version managers and CI images put them, oldest first.
    pub fn others() -> Vec<Jdk> {
        let own = [".sdkman/candidates/java", ".gradle/jdks", ".jdks"]
            .map(|dir| std::env::home_dir().unwrap_or_default().join(dir));
        let folders = ["/usr/lib/jvm", "/usr/java", "/Library/Java/JavaVirtualMachines"]
            .map(PathBuf::from)
            .into_iter()
            .chain(own);
        let listed = folders
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .flat_map(|entry| [entry.path().join("Contents/Home"), entry.path()]);
        let named = std::env::vars_os()
            .filter(|(name, _)| name.to_string_lossy().starts_with("JAVA_HOME_"))
            .map(|(_, home)| home.into());
        let mut found: Vec<Jdk> = listed.chain(named).flat_map(|home| Jdk::at(&home)).collect();
        found.sort_by(|a, b| (a.major, &a.home).cmp(&(b.major, &b.home)));
        found.dedup();
        found
    }

    /// One JDK must both compile and run, and only the newer of this compiler and `running` can do that.
    pub(crate) fn or_newer(self, running: Jdk, notes: &mut Vec<String>) -> Jdk {
        if running.major != self.major {
            let (compiles, runs) = (self.major, running.major);
            notes.push(format!(
                "the build compiles on JDK {compiles} and tests on JDK {runs}; using the newer for both"
            ));
        }
        if self.major > running.major { self } else { running }
    }

    /// The JDK that `program`, its `java` or `javac`, belongs to.
    pub(crate) fn of_program(program: &Path) -> Result<Jdk> {
        let real = fs::canonicalize(program)
            .map_err(|cause| Error::Environment(format!("cannot find {}: {cause}; {REMEDY}", program.display())))?;
        match real.ancestors().nth(2).filter(|home| home.join("release").is_file()) {
            Some(home) => Jdk::at(home),
            // A launcher outside the JDK, as on macOS or under a version manager, must be asked.
            None => {
                let java = program.with_file_name(format!("java{}", std::env::consts::EXE_SUFFIX));
                Jdk::at(Path::new(&java_property(&java, "java.home")?))
            }
        }
    }
}

/// The first file called `name` in a folder of the `PATH`.
pub(crate) fn on_path(name: &str) -> Option<PathBuf> {
    let found = std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(name)).find(|file| file.is_file());
    std::path::absolute(found?).ok()
}

/// 8 for "1.8" and "1.8.0_402", 17 for "17.0.15", 26 for "26-ea".
pub(crate) fn major_version(version: &str) -> Option<u32> {
    let version = version.trim();
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn release_file_version(home: &Path) -> Option<String> {
    let release = fs::read_to_string(home.join("release")).ok()?;
    release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).map(|value| value.trim().replace('"', ""))
}

fn java_property(java: &Path, name: &str) -> Result<String> {
    let failed = |why: String| Error::Environment(format!("cannot run {}: {why}; {REMEDY}", java.display()));
    let finished = process::run(Command::new(java).args(["-XshowSettings:properties", "-version"]), PROBE_LIMIT)
        .map_err(|cause| failed(cause.to_string()))?;
    let value = finished.output.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
    value.map(str::to_owned).ok_or_else(|| failed(process::last_lines(&finished.output, 3)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn install(home: &Path, tools: &[&str], version: &str) {
        fs::create_dir_all(home.join("bin")).unwrap();
        for tool in tools {
            fs::write(Jdk { home: home.to_owned(), major: 0 }.tool(tool), "").unwrap();
        }
        fs::write(home.join("release"), format!("JAVA_VERSION_DATE=\"2020\"\nJAVA_VERSION=\"{version}\"\n")).unwrap();
    }

    #[test]
    fn versions_of_every_era_are_read() {
        let read = ["1.8.0_402", "1.7", "8", "17.0.15", "26-ea", "", "new"].map(major_version);
        assert_eq!(read, [Some(8), Some(7), Some(8), Some(17), Some(26), None, None]);
    }

    #[test]
    fn a_runtime_is_refused_unless_it_is_part_of_a_jdk() {
        let dir = tempfile::tempdir().unwrap();
        let runtime = dir.path().join("jre");
        install(&runtime, &["java"], "1.8.0_402");
        assert!(Jdk::at(&runtime).unwrap_err().to_string().contains("without a compiler"));

        install(dir.path(), &["java", "javac"], "1.8.0_402");
        assert_eq!(Jdk::at(&runtime).unwrap(), Jdk { home: dir.path().canonicalize().unwrap(), major: 8 });
    }

    #[test]
    fn the_installed_jdk_has_the_version_that_it_reports() {
        let jdk = Jdk::installed().unwrap();
        assert_eq!(major_version(&java_property(&jdk.tool("java"), "java.version").unwrap()), Some(jdk.major));
    }
}
