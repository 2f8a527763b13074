package throwline.inline.runner;

import throwline.inline.probe.Sampler;
import throwline.runner.Listener;
import throwline.runner.Reporter;

/** Tells the sampler which test or program its samples belong to. */
public final class SamplingListener implements Listener {
    @Override
    public void classStarted(String className) {
        Sampler.nextClass(className);
    }

    @Override
    public void testStarted(String className, String method) {
        Sampler.nextTest(className, method);
    }

    @Override
    public void testFinished(String className, String method, Reporter.Outcome outcome) {
        Sampler.nextTest(className, "");
    }

    @Override
    public void classFinished(String className) {
        Sampler.flush();
    }

    @Override
    public void programStarted() {
        Sampler.nextTest("", "");
    }

    /** A sample counts only if a second run gives it too. */
    @Override
    public void programFinished(Runnable repeat) {
        if (Sampler.asksForRepeat()) {
            repeat.run();
            Sampler.flush();
        }
    }
}
