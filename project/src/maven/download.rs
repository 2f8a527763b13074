//! Having Maven fetch jars.

use super::log;
use crate::Launcher;
use crate::fetch::Coordinates;
use std::path::Path;
use throwline_core::Result;
use throwline_host::files::write_atomically;

/// Pinned to a release that old Mavens can run too.
const COPY_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";

/// Puts each jar in its folder under `into`. Gives Maven's errors if it fails.
pub fn download(maven: &Launcher, libraries: &[&Coordinates], into: &Path) -> Result<Option<String>> {
    let pom = into.join("pom.xml");
    write_atomically(&pom, copying_pom(libraries).as_bytes())?;
    let mut command = maven.command();
    command.arg("--file").arg(&pom).arg(COPY_GOAL);
    // Otherwise Maven looks for `.mvn` beside the temporary pom.
    if let Some(base) = maven.dir.ancestors().find(|dir| dir.join(".mvn").is_dir()) {
        command.env("MAVEN_BASEDIR", base);
    }
    let finished = maven.run(&mut command)?;
    Ok((!finished.succeeded()).then(|| log::errors(&finished.output)))
}

fn copying_pom(libraries: &[&Coordinates]) -> String {
    let item = |library: &&Coordinates| {
        let (Coordinates { group, name, version }, folder, jar) = (library, library.folder(), library.jar());
        format!(
            "<artifactItem><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>\
             <outputDirectory>{folder}</outputDirectory><destFileName>{jar}</destFileName></artifactItem>"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion>\
         <groupId>throwline</groupId><artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging>\
         <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>\
         <configuration><artifactItems>{}</artifactItems></configuration></plugin></plugins></build></project>",
        libraries.iter().map(item).collect::<String>()
    )
}
