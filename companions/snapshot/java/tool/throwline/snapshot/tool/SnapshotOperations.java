package throwline.snapshot.tool;

import throwline.tool.Operations;

/** What {@code src/jvm.rs} asks of the tool JVM. */
public final class SnapshotOperations implements Operations.Extension {
    @Override
    public void addTo(Operations operations) {
        operations.add("footprint", Footprint.Request.class, Footprint::probe);
    }
}
