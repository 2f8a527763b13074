package throwline.runner;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.Timer;
import java.util.TimerTask;
import throwline.guard.Attempts;
import throwline.guard.FileRules;
import throwline.guard.JdkMessages;
import throwline.probe.Restrictions;
import throwline.probe.BranchDistances;
import throwline.probe.ComparedValues;
import throwline.probe.NullDereferences;
import throwline.probe.Tokens;
import throwline.runner.limits.OpenFiles;
import throwline.runner.limits.SlowRuns;
import throwline.runner.limits.WaitWatch;
import throwline.runner.types.Describer;

/** Serves a search: describes classes, and runs programs on steered classes. The first request sets it up. */
public final class Explorer implements Role {
    private static final long FUEL = 100_000;
    private static final long FUEL_PER_WORK = 1500;
    /** The programs of a batch are alike, so once the slow ones have taken this long, the rest are skipped. */
    private static final long MAX_SLOW_MILLIS_PER_BATCH = 4000;
    private static final int MAX_CAUSES = 4;
    /** That of whatever a stub throws. {@code analysis/src/style/draft.rs} is the other end. */
    private static final String STUB_MESSAGE = "simulated failure";

    private final Reporter reporter;
    private final List<String> memberKeys = new ArrayList<>();
    private final WaitWatch waitWatch = new WaitWatch();
    private final SlowRuns slowRuns = new SlowRuns();
    private long slowMillisOfBatch;
    private boolean hasTooManyFiles;
    private Request setUp;
    /** The least distance so far at each node, then the least size. Only a better one is news. */
    private long[] best;
    private Interpreter interpreter;

    public Explorer(Reporter reporter) {
        this.reporter = reporter;
    }

    private void setUp(Request request) throws IOException {
        setUp = request;
        best = new long[Integer.parseInt(setUp.one("nodes"))];
        Arrays.fill(best, Long.MAX_VALUE);
        ScratchFiles.reset();
        Restrictions.readOnlyTestData(setUp.all("readable"));
        Restrictions.module = setUp.has("module") ? Paths.get(setUp.one("module")) : null;
        PrintStream nowhere = new PrintStream(new OutputStream() {
            @Override
            public void write(int ignored) {}

            @Override
            public void write(byte[] ignored, int offset, int length) {}
        });
        System.setOut(nowhere);
        System.setErr(nowhere);
        interpreter = new Interpreter(setUp.loader(), memberKeys);
        // Answers go out a batch at a time. Those before a program that hangs must still arrive.
        new Timer("throwline-flush", true).schedule(new TimerTask() {
            @Override
            public void run() {
                reporter.flush();
                waitWatch.look();
            }
        }, WaitWatch.MILLIS_BETWEEN_LOOKS, WaitWatch.MILLIS_BETWEEN_LOOKS);
    }

    @Override
    public void serve(Request request) throws IOException {
        if (setUp == null) {
            setUp(request);
            return;
        }
        memberKeys.addAll(request.all("member"));
        if (request.has("reload")) {
            interpreter.close();
            interpreter = new Interpreter(setUp.loader(), memberKeys);
        }
        for (String name : request.all("describe")) {
            reporter.write(describe(name, request.has("members")));
        }
        int[] watched = request.all("watch").stream().mapToInt(Integer::parseInt).toArray();
        slowMillisOfBatch = 0;
        // A shrinker sends one program at a time, and to count the files takes longer than to run that.
        hasTooManyFiles = request.all("run").size() > 1 && OpenFiles.areTooMany();
        for (String program : request.all("run")) {
            if (slowMillisOfBatch > MAX_SLOW_MILLIS_PER_BATCH) {
                reporter.write(Json.object("is_refused", true, "is_skipped", true));
                continue;
            }
            reporter.listener.programStarted();
            String answer = run(program, watched, request.has("values"));
            reporter.listener.programFinished(() -> run(program, watched, false));
            reporter.write(answer);
        }
        reporter.flush();
    }

    private String describe(String name, boolean withMembers) {
        try {
            return Describer.describe(interpreter.load(name), withMembers);
        } catch (ClassNotFoundException | LinkageError | RuntimeException lacksALibrary) {
            return withMembers ? describe(name, false) : "null";
        }
    }

    /** A program is its size and its steps, with tabs between them. */
    private String run(String program, int[] watched, boolean withValues) {
        String[] parts = program.split("\t");
        BranchDistances.begin(best.length, FUEL);
        Restrictions.isRefused = false;
        Restrictions.leavesTraces = false;
        Restrictions.hasDrawn = false;
        Restrictions.hasReadVariable = false;
        Attempts.take();
        JdkMessages.forget();
        for (int node : watched) {
            BranchDistances.operands[node] = new Object[0];
        }
        List<Object> results = new ArrayList<>();
        waitWatch.programBegins();
        slowRuns.programBegins();
        Throwable thrown = interpreter.run(Arrays.copyOfRange(parts, 1, parts.length), results);
        long slowMillis = slowRuns.programEnds() + waitWatch.programEnds();
        slowMillisOfBatch += slowMillis;
        Throwable caught = NullDereferences.lastCaught();
        FailedResult failed = thrown == null && !Restrictions.isRefused ? FailedResult.among(results, interpreter.resultTypes) : null;
        thrown = failed == null ? thrown : failed.thrown;
        boolean interrupts = Thread.interrupted();
        int jumps = BranchDistances.jumpCount;

        StringJoiner made = Json.list();
        StringJoiner values = Json.list();
        for (Object result : results) {
            boolean isNameless = result != null && (result.getClass().isSynthetic() || Proxy.isProxyClass(result.getClass())
                    || interpreter.mockSteps.isMock(result));
            made.add(result == null ? "null" : Json.quote(isNameless ? "" : result.getClass().getName()));
            if (withValues) {
                values.add(Json.quote(Tokens.of(result)));
            }
        }
        StringJoiner compared = Json.list();
        StringJoiner matched = Json.list();
        if (watched.length > 0) {
            ComparedValues.pairs().forEach(pair -> compared.add(Json.texts(Arrays.asList(pair))));
            ComparedValues.patterns().forEach(pair -> matched.add(Json.texts(Arrays.asList(pair))));
        }
        // The gains come first, because an exception's message may run steered code.
        String attempt = Attempts.take();
        boolean isRefused = attempt != null || Restrictions.isRefused || isFatal(thrown);
        long work = (FUEL - Math.max(0, Math.min(FUEL, BranchDistances.fuel()))) / FUEL_PER_WORK + (FileRules.hasWritten ? 1 : 0);
        String gains = gains(Long.parseLong(parts[0]) + work, watched, isRefused);
        String answer = Json.object("made", made, "values", values, "gains", gains, "work", work, "slow_millis", slowMillis, "jumps", jumps,
                "thrown", isRefused ? "[]" : causes(thrown), "is_refused", isRefused, "leaves_traces", Restrictions.leavesTraces,
                "compared", compared, "matched", matched, "attempt", Json.quote(attempt), "interrupts", interrupts,
                "caught_null_dereference", NullDereferences.wasCaught(), "has_drawn", Restrictions.hasDrawn,
                "caught", Json.quote(caught == null ? null : caught.getClass().getName()), "keeps_caught", chain(thrown).contains(caught),
                "has_read_variable", Restrictions.hasReadVariable, "has_too_many_files", hasTooManyFiles,
                "leaves_stub_unused", interpreter.mockSteps.leavesStubUnused(), "mock_calls", interpreter.mockSteps.finish(results),
                "awaited", failed == null ? null : Json.object("step", failed.step, "call", Json.quote(failed.call)));
        if (FileRules.hasWritten) {
            ScratchFiles.reset();
        }
        return answer;
    }

    private String gains(long size, int[] watched, boolean isRefused) {
        StringJoiner gains = Json.list();
        for (int i = 0; i < BranchDistances.seenCount && !isRefused; i++) {
            int node = BranchDistances.seen[i];
            long score = (long) BranchDistances.distance[node] << 32 | size;
            Object[] operands = BranchDistances.operands[node];
            if (score < best[node] || operands != null) {
                best[node] = Math.min(score, best[node]);
                StringJoiner tokens = Json.list();
                for (Object operand : operands == null ? new Object[0] : operands) {
                    tokens.add(Json.quote(Tokens.of(operand)));
                }
                gains.add("[" + node + "," + BranchDistances.distance[node] + "," + tokens + "]");
            }
        }
        for (int node : watched) {
            BranchDistances.operands[node] = null;
        }
        return gains.toString();
    }

    /** The exception and its causes, each with the throws that threw that very object. */
    private static String causes(Throwable thrown) {
        StringJoiner causes = Json.list();
        for (Throwable cause : chain(thrown)) {
            StringJoiner sites = Json.list();
            Integer skipped = null;
            for (int i = 0; i < BranchDistances.THROWN.size(); i++) {
                if (BranchDistances.THROWN.get(i) == cause) {
                    sites.add(BranchDistances.THROWN_AT.get(i).toString());
                    skipped = BranchDistances.JUMPS_SKIPPED.get(i);
                }
            }
            causes.add(Json.object("sites", sites, "jumps_skipped", skipped, "exception", Json.exception(cause)));
        }
        return causes.toString();
    }

    /** Such a run depends on the JVM's limits or on what ran before it. */
    private static boolean isFatal(Throwable thrown) {
        for (Throwable cause : chain(thrown)) {
            boolean isOfLimits = cause instanceof VirtualMachineError && !STUB_MESSAGE.equals(cause.getMessage());
            if (isOfLimits || cause instanceof LinkageError && !isProjectsRefusal(cause)) {
                return true;
            }
        }
        return false;
    }

    /** A project may refuse a call with an error such as {@code IllegalAccessError}. A class that failed to load is no refusal. */
    private static boolean isProjectsRefusal(Throwable error) {
        boolean isOfLoading = error instanceof NoClassDefFoundError || error instanceof ExceptionInInitializerError;
        return !isOfLoading && BranchDistances.THROWN.stream().anyMatch(thrown -> thrown == error);
    }

    private static List<Throwable> chain(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>();
        try {
            for (Throwable cause = thrown; cause != null && chain.size() < MAX_CAUSES; cause = cause.getCause()) {
                chain.add(cause);
            }
        } catch (RuntimeException | Error brokenCause) {
            // The chain ends at the exception whose getCause fails.
        }
        return chain;
    }
}
