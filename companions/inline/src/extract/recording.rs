//! Runs the tests twice, and then the search, on a copy of the classes in which each target calls the sampler.

use super::module_runner::{Exploration, TestRun};
use super::report::Extraction;
use super::samples::{Origin, Recording};
use super::{Job, Subject};
use crate::copies::{self, Piece};
use crate::jvm::sampling_options;
use crate::jvm::statements::{Cover, Target};
use crate::sources::texts;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;
use throwline_analysis::syntax::qualified;
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::progress::Unit;

const SAMPLE: &str = "throwline.inline.probe.Sample";

impl Job<'_> {
    pub(super) fn record(&mut self, extraction: &mut Extraction) -> Result<Recording> {
        let started = Instant::now();
        let [sampling, covered, aimed] = ["sampling", "covered", "aimed"].map(|name| self.folder(name));
        self.instrument(&sampling, &covered, &aimed)?;
        let (launch, count) = (self.module_runner.launch.clone(), self.subjects.len());
        let jvm_args = |folder: &Path| -> Vec<String> {
            let own = [
                format!("-Dthrowline.samples={}", folder.display()),
                format!("-Dthrowline.targets={count}"),
                format!("-Dthrowline.testClasses={}", launch.module.test_classes.display()),
                // Probes may push a hot method past the size up to which it is compiled.
                "-XX:+IgnoreUnrecognizedVMOptions".into(),
                "-XX:-DontCompileHugeMethods".into(),
                // With its slow path inside it, the probe would be too large to inline.
                "-XX:CompileCommand=quiet".into(),
                "-XX:CompileCommand=dontinline,throwline/inline/probe/Sampler.cover".into(),
                "-XX:CompileCommand=dontinline,throwline/inline/probe/Sampler.sample".into(),
            ];
            own.into_iter().chain(sampling_options(&launch)).collect()
        };

        let (mut recording, classes) = (Recording::new(count), [covered]);
        let (first, second) = (self.folder("first"), self.folder("second"));
        let title = format!("Recording the tests of {}", launch.module.name);
        let run = TestRun {
            title: &title,
            classes: &classes,
            jvm_args: &jvm_args(&first),
            is_wanted: &|_| true,
            left_out: &[],
            gives_seeds: true,
        };
        let failed = self.module_runner.run_tests(&run, self.progress)?;
        recording.read(&first, Origin::Tests, false)?;
        let repeats = recording.givers.repeats();
        // Confirming a row takes no coverage.
        let run = TestRun {
            title: "Recording them again",
            classes: &[sampling],
            jvm_args: &jvm_args(&second),
            is_wanted: &|class| repeats.has_class(class),
            left_out: &repeats.left_out,
            gives_seeds: false,
        };
        self.module_runner.run_tests(&run, self.progress)?;
        recording.read(&second, Origin::Tests, true)?;
        extraction.seconds.recording += started.elapsed().as_secs_f64();
        if let Some(test) = failed.first() {
            let (count, command) = (failed.len(), launch.module.test_command(&test.class, &test.method));
            extraction
                .warnings
                .push(format!("{count} existing test(s) failed while they were recorded, such as: {command}"));
        }

        if self.options.programs > 0 {
            let started = Instant::now();
            let places: Vec<(&Path, u32)> =
                self.subjects.iter().map(|subject| (&*subject.target.file, subject.target.line)).collect();
            let exploration = Exploration {
                classes: &aimed,
                places: &places,
                unreached: &(0..count).filter(|at| recording.targets[*at].reach.origin.is_none()).collect(),
                wanted: &(0..count).filter(|at| self.subjects[*at].is_open()).collect::<BTreeSet<_>>(),
                jvm_args: &jvm_args,
                programs: self.options.programs,
                seed: self.options.seed,
            };
            recording.read(&self.module_runner.explore(&exploration, self.progress)?, Origin::Generated, false)?;
            extraction.seconds.search += started.elapsed().as_secs_f64();
        }
        Ok(recording)
    }

    fn instrument(&mut self, sampling: &Path, out: &Path, aimed: &Path) -> Result<()> {
        self.progress.start("Placing probes at the targets", None, Unit::Items);
        let numbers: BTreeMap<&PathBuf, u32> = self.files.keys().zip(1..).collect();
        let wraps = |(id, subject): (usize, &Subject)| {
            wraps(id, &subject.target, numbers[&subject.target.file], subject.is_open())
                .into_iter()
                .map(move |wrap| (id, wrap))
        };
        let wraps: Vec<(usize, Wrap)> = self.subjects.iter().enumerate().flat_map(wraps).collect();
        let piece = |id: usize, at: usize, text: &str| Piece {
            owner: id,
            file: self.subjects[id].target.file.clone(),
            at,
            text: text.to_owned(),
        };
        // At one offset, what ends comes before what begins, and an outer wrap stays outside.
        let mut outer_first: Vec<&(usize, Wrap)> = wraps.iter().collect();
        outer_first.sort_by_key(|(_, wrap)| std::cmp::Reverse(wrap.span.len()));
        let closings = outer_first.iter().rev().map(|(id, wrap)| piece(*id, wrap.span.end, &wrap.closing));
        let pieces =
            closings.chain(outer_first.iter().map(|(id, wrap)| piece(*id, wrap.span.start, &wrap.opening))).collect();

        let first_site = self.module_runner.first_site();
        let (tool, module) = (&mut self.module_runner.tool, &self.module_runner.launch.module);
        let refused = copies::compile(tool, module, &texts(&self.files), pieces, sampling)?;
        let in_package_tree = |(path, number): (&PathBuf, u32)| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            (qualified(&self.files[path].package(), &stem).replace('.', "/") + ".java", number)
        };
        let files = numbers.into_iter().map(in_package_tree).collect();
        tool.perform(&Cover { classes: &module.classes, sampling, files: &files, out, aimed, first_site })?;
        for (id, error) in refused {
            self.subjects[id].reach.is_unknown = true;
            self.subjects[id].reason.get_or_insert(format!("its values cannot be read around it: {error}"));
        }
        Ok(())
    }
}

/// Code to put around some code. It has no line end, so lines keep their numbers.
struct Wrap {
    span: Range<usize>,
    opening: String,
    closing: String,
}

/// Outer ones first. A target that is to get no test only tells that it ran.
fn wraps(id: usize, target: &Target, file: u32, with_values: bool) -> Vec<Wrap> {
    let [last, block_end] = [target.last_line, target.block_end_line].map(|line| file << 16 | line & 0xffff);
    let (sample, (open, close)) = (format!("$sample{id}"), if target.is_in_block { ("", "") } else { ("{ ", " }") });
    let opening = format!("{open}final {SAMPLE} {sample} = {SAMPLE}r.begin({id}, {last}, {block_end}); ");
    let mut whole = Wrap { span: target.span.clone(), opening, closing: close.into() };
    if !with_values {
        return vec![whole];
    }
    let list = |items: Vec<String>| items.join(", ");
    let reads = list(target.inputs.iter().map(|input| input.read.clone()).collect());
    whole.opening += &format!("if ({sample} != null) {sample}.before(new java.lang.Object[] {{{reads}}}); ");
    let mut inner = Vec::new();
    if target.is_condition {
        // The constants keep what the condition definitely assigns when it is true, or false.
        let closing =
            format!(") ? {SAMPLE}.decided({sample}, true) || true : {SAMPLE}.decided({sample}, false) && false");
        inner.push(Wrap { span: target.code.start + 1..target.code.end - 1, opening: "(".into(), closing });
    } else {
        let assigned = list(
            target.outputs.iter().filter(|output| output.input.is_none()).map(|output| output.text.clone()).collect(),
        );
        let watched = list(target.outputs.iter().filter_map(|output| Some(output.input?.to_string())).collect());
        whole.closing = format!(
            " if ({sample} != null) {sample}.after(new java.lang.Object[] {{{assigned}}}, new int[] {{{watched}}});{close}"
        );
    }
    for (at, input) in target.inputs.iter().enumerate() {
        // A box would choose another overload, and compare by identity.
        let cast = if Type::named(&input.type_name).is_reference() {
            String::new()
        } else {
            format!("({}) ", input.type_name)
        };
        let opening = format!("({cast}{SAMPLE}.seen({sample}, {at}, ");
        inner.extend(input.calls.iter().map(|span| Wrap {
            span: span.clone(),
            opening: opening.clone(),
            closing: "))".into(),
        }));
    }
    [whole].into_iter().chain(inner).collect()
}
