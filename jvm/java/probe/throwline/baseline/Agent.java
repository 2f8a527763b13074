package throwline.baseline;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import throwline.guard.Rules;

/**
 * Measures a JVM that runs the project's own tests, without anything of ours on its class path. The other end is
 * {@code jvm/src/runner/agent.rs}.
 */
public final class Agent {
    private static Rules rules;

    private Agent() {}

    public static void premain(String rulesFile, Instrumentation jvm)
            throws IOException, ReflectiveOperationException, UnmodifiableClassException {
        rules = Rules.read(new File(rulesFile));
        File log = new File(rules.one("log"));
        boolean isInBuild = rules.one("limit") != null;
        if (isInBuild) {
            Class<?> listener = Class.forName("throwline.runner.build.BuildTests", true, loader(rules.all("runner"), null));
            TestEvents.listener = (TestEvents.Listener) listener.getConstructor(File.class, long.class)
                    .newInstance(log, Long.parseLong(rules.one("limit")));
        }
        Reads.start(log);
        Hooking.start(jvm, loader(rules.all("hook"), null), isInBuild);
        jvm.addTransformer(new Swapping(rules));
    }

    /** Starts the runner in a loader of its own, where a test that looks through the class path does not meet it. */
    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        ClassLoader runner = loader(rules.all("runner"), ClassLoader.getSystemClassLoader());
        Class.forName("throwline.runner.Main", true, runner).getMethod("main", String[].class).invoke(null, (Object) args);
    }

    private static ClassLoader loader(List<String> entries, ClassLoader parent) throws IOException {
        URL[] urls = new URL[entries.size()];
        for (int at = 0; at < urls.length; at++) {
            urls[at] = new File(entries.get(at)).toURI().toURL();
        }
        return new URLClassLoader(urls, parent);
    }
}
