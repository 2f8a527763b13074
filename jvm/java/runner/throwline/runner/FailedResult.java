package throwline.runner;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** A step's result that holds an exception which no call has thrown: a failed future, {@code Mono} or {@code Flux}. */
final class FailedResult {
    private static final String REACTOR = "reactor.core.publisher.";
    /** A {@code Flux} may have no end. */
    private static final long MAX_ELEMENTS = 1000;

    final int step;
    /** What a test calls on the result to have it throw. */
    final String call;
    final Throwable thrown;

    private FailedResult(int step, String call, Throwable thrown) {
        this.step = step;
        this.call = call;
        this.thrown = thrown;
    }

    /** The latest among {@code results}, whose declared types are {@code types}. Null if none has failed. Never waits. */
    static FailedResult among(List<Object> results, List<Class<?>> types) {
        try {
            for (int step = results.size() - 1; step >= 0; step--) {
                Object result = results.get(step);
                String type = types.get(step).getName();
                FailedResult failed = null;
                if (result instanceof CompletableFuture) {
                    failed = ofFuture(step, (CompletableFuture<?>) result, types.get(step));
                } else if (result != null && step == results.size() - 1 && (type.equals(REACTOR + "Mono") || type.equals(REACTOR + "Flux"))) {
                    failed = ofPublisher(step, result, types.get(step));
                }
                if (failed != null) {
                    return failed;
                }
            }
        } catch (ReflectiveOperationException | RuntimeException | Error noAnswer) {
            // Then the program counts as one that threw nothing.
        }
        return null;
    }

    private static FailedResult ofFuture(int step, CompletableFuture<?> result, Class<?> type) {
        // What `failedStage` gives refuses every other question.
        CompletableFuture<?> future = result.toCompletableFuture();
        if (!future.isCompletedExceptionally()) {
            return null;
        }
        boolean isFuture = type == Future.class;
        String call = isFuture ? "get()" : type == CompletionStage.class ? "toCompletableFuture().join()" : "join()";
        if (!isFuture && !CompletionStage.class.isAssignableFrom(type)) {
            return null;
        }
        try {
            if (isFuture) {
                future.get();
            }
            future.join();
            return null;
        } catch (ExecutionException | InterruptedException | RuntimeException thrown) {
            return new FailedResult(step, call, thrown);
        }
    }

    private static FailedResult ofPublisher(int step, Object publisher, Class<?> type) throws ReflectiveOperationException {
        boolean isFlux = type.getName().endsWith("Flux");
        Object mono = publisher;
        if (isFlux) {
            mono = type.getMethod("then").invoke(type.getMethod("take", long.class).invoke(publisher, MAX_ELEMENTS));
        }
        Method toFuture = Class.forName(REACTOR + "Mono", false, type.getClassLoader()).getMethod("toFuture");
        CompletableFuture<?> outcome = (CompletableFuture<?>) toFuture.invoke(mono);
        if (!outcome.isCompletedExceptionally()) {
            outcome.cancel(false);
            return null;
        }
        // Blocking wraps a checked exception in just this way.
        Method propagate = Class.forName("reactor.core.Exceptions", true, type.getClassLoader()).getMethod("propagate", Throwable.class);
        Throwable thrown = (Throwable) propagate.invoke(null, outcome.handle((value, error) -> error).join());
        return new FailedResult(step, isFlux ? "blockLast()" : "block()", thrown);
    }
}
