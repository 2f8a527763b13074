package throwline.snapshot.runner;

import throwline.runner.Listener;
import throwline.runner.Reporter;
import throwline.snapshot.probe.Boundary;

/** Tells the recorder which test its interactions belong to. */
public final class RecordingListener implements Listener {
    @Override
    public void testStarted(String className, String method) {
        Boundary.startTest(className, method);
    }

    @Override
    public void testFinished(String className, String method, Reporter.Outcome outcome) {
        Boundary.finishTest(className, method, outcome.name());
    }

    @Override
    public void classFinished(String className) {
        Boundary.finishTest(className, "", null);
    }
}
