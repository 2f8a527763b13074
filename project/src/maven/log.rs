//! What a person needs from the output of a failed Maven run.

use throwline_host::process::last_lines;

const SHOWN_LINES: usize = 30;

/// Maven's closing advice begins with one of these.
const EPILOGUE: [&str; 3] = ["To see the full stack trace", "Re-run Maven using", "For more information about"];

/// The build's own error lines, or the end of its output if it marked none.
pub fn errors(output: &str) -> String {
    // The summary repeats the compiler's errors, each with all its lines.
    let summary = output.rsplit_once("BUILD FAILURE").map_or(output, |(_, summary)| summary);
    let mut lines: Vec<&str> = summary
        .lines()
        .skip_while(|line| !line.starts_with("[ERROR]"))
        .filter(|line| !line.starts_with("[INFO]") && !line.starts_with("[WARNING]"))
        .map(|line| {
            let line = line.trim_start_matches("[ERROR] ").trim_start_matches("[ERROR]").trim_end();
            line.rsplit_once("-> [Help ").map_or(line, |(message, _)| message.trim_end())
        })
        .take_while(|line| !EPILOGUE.iter().any(|advice| line.starts_with(advice)))
        .filter(|line| !matches!(line.trim(), "" | "@") && !line.starts_with("\tat "))
        .collect();
    if lines.len() > 1 && lines[0].starts_with("Failed to execute goal") && lines[0].contains("Compilation failure") {
        lines.remove(0);
    }
    match lines.len() {
        0 => last_lines(output, 10),
        1..=SHOWN_LINES => lines.join("\n"),
        count => format!("{}\n... and {} more lines", lines[..SHOWN_LINES].join("\n"), count - SHOWN_LINES),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::launcher::without_colours;

    #[test]
    fn compiler_errors_are_kept_once_and_advice_is_dropped() {
        let output = "\
[ERROR] COMPILATION ERROR : \n[ERROR] /p/A.java:[3,5] cannot find symbol\n  symbol: class B
[INFO] BUILD FAILURE\n[INFO] Total time: 1 s
[\x1b[1;31mERROR\x1b[m] Failed to execute goal g:a:1:compile (default-compile) on project p: Compilation failure
[ERROR] /p/A.java:[3,5] cannot find symbol\n[ERROR]   symbol: class B\n[ERROR] \tat a.B.c(B.java:1)\n[ERROR] -> [Help 1]\n[ERROR] 
[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
[ERROR] [Help 1] http://example.org/MojoFailureException\n\x1b[0m";
        assert_eq!(errors(&without_colours(output)), "/p/A.java:[3,5] cannot find symbol\n  symbol: class B");
    }

    #[test]
    fn output_without_error_marks_is_shown_as_it_is() {
        assert_eq!(errors("Error: Could not create the JVM.\n\n"), "Error: Could not create the JVM.");
    }

    #[test]
    fn a_flood_of_errors_is_cut() {
        assert!(errors(&"[ERROR] bad\n".repeat(100)).ends_with("bad\n... and 70 more lines"));
    }
}
