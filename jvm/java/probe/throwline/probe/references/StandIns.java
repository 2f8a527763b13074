package throwline.probe.references;

import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a probed {@code Optional::orElseThrow} refers to instead. A method reference passes what it has captured first, so
 * there is one form for a bound receiver and one for an unbound. Java 8's getters throw the same exception.
 */
public final class StandIns {
    private StandIns() {}

    public static Object orElseThrow(Consumer<Throwable> probe, Optional<?> optional) {
        return probed(optional::get, probe);
    }

    public static Object orElseThrow(Optional<?> optional, Consumer<Throwable> probe) {
        return orElseThrow(probe, optional);
    }

    public static int orElseThrow(Consumer<Throwable> probe, OptionalInt optional) {
        return probed(optional::getAsInt, probe);
    }

    public static int orElseThrow(OptionalInt optional, Consumer<Throwable> probe) {
        return orElseThrow(probe, optional);
    }

    public static long orElseThrow(Consumer<Throwable> probe, OptionalLong optional) {
        return probed(optional::getAsLong, probe);
    }

    public static long orElseThrow(OptionalLong optional, Consumer<Throwable> probe) {
        return orElseThrow(probe, optional);
    }

    public static double orElseThrow(Consumer<Throwable> probe, OptionalDouble optional) {
        return probed(optional::getAsDouble, probe);
    }

    public static double orElseThrow(OptionalDouble optional, Consumer<Throwable> probe) {
        return orElseThrow(probe, optional);
    }

    private static <T> T probed(Supplier<T> getter, Consumer<Throwable> probe) {
        try {
            return getter.get();
        } catch (NoSuchElementException empty) {
            probe.accept(empty);
            throw empty;
        }
    }
}
