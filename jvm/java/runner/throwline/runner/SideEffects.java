package throwline.runner;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.StringJoiner;
import throwline.guard.Attempts;
import throwline.guard.DataReads;
import throwline.guard.Leftovers;
import throwline.guard.LibraryClasses;
import throwline.guard.World;
import throwline.probe.Chance;
import throwline.probe.StateCell;
import throwline.probe.StaticState;

/** What one request's tests did besides passing or failing. {@code SideEffects} in {@code jvm/src} is the other end. */
final class SideEffects {
    private final GlobalState before = new GlobalState();
    private final Request request;

    SideEffects(Request request) {
        this.request = request;
        World.setDay(request.has("day") ? Integer.parseInt(request.one("day")) : 0);
        Attempts.take();
        DataReads.take();
        Chance.hadPart = false;
        // Classes that are loaded for one request take their state with them.
        StaticState.begin(!request.has("load"));
        // A whole class runs as the build would run it, with its libraries unchanged.
        if (!request.has("load") && (request.has("method") || request.has("watches-libraries"))) {
            LibraryClasses.watch();
        }
    }

    /** Once the tests have ended. */
    String toJson() {
        Leftovers.awaitThreads();
        Set<String> changes = new LinkedHashSet<>();
        for (StateCell cell : StaticState.cells()) {
            StateCell.Change change = cell.change();
            if (change != null) {
                changes.add(Json.object("classes", Json.texts(cell.place.classes()), "name", Json.quote(cell.place.name()),
                        "kind", Json.quote(change.name()), "is_by_set_up", cell.isLeftAloneByBody()));
            }
        }
        // In a build they run after the last test, so no test sees what they do to the static state.
        Leftovers.runShutdownHooks();
        String attempt = Attempts.take();
        StringJoiner list = Json.list();
        changes.forEach(list::add);
        StringJoiner reads = Json.list();
        for (DataReads.Read read : DataReads.take()) {
            reads.add(Json.object("path", Json.quote(read.path), "asker", Json.quote(read.asker), "is_vain_lookup", read.isVainLookup));
        }
        return Json.object("attempt", Json.quote(attempt), "is_uncertain", Chance.hadPart, "changes", list, "reads", reads,
                "changed_setting", Json.quote(before.changed()), "changeable_classes", Json.texts(StaticState.changeableClasses()));
    }

    /** Undoes a candidate's changes to the JVM's settings, and tells whether the JVM may be used again. */
    boolean cleanUp() {
        if (!request.has("load") && !request.has("target")) {
            return true;
        }
        boolean hasNoNewThread = before.restore();
        return hasNoNewThread || !request.has("load");
    }
}
