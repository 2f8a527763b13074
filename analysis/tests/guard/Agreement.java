import java.util.*;

/** Runs each generated case and its guard on the same inputs, and prints one line of counts for each. */
public class Agreement {
    static final int[] INTS = {0, 0, 1, 1, 2, 3, -1, -2, 5, 33, 97, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, 2, -1, 33, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {0, -0.0, 1, 1.5, 2.5, -3, 1e10, -1e30, Double.NaN, Double.POSITIVE_INFINITY};
    static final String[] STRINGS = {null, "", "a", "ab", "ba", "a\n"};
    static final Kind[] KINDS = {null, Kind.A, Kind.A, Kind.B, Kind.B, Kind.C};
    static final int[][] ARRAYS = {null, {}, {0}, {1, -1}, {2, 0, 33}, {3, 3, 1, 0}};

    public static void main(String[] arguments) throws Exception {
        Random random = new Random(1);
        for (int number = 0; number < Integer.parseInt(arguments[0]); number++) {
            Case subject = (Case) Class.forName("Case" + number).getDeclaredConstructor().newInstance();
            int fired = 0, missed = 0, spurious = 0, unsafe = 0;
            String example = "";
            for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
                int a = INTS[random.nextInt(INTS.length)], b = INTS[random.nextInt(INTS.length)];
                int count = INTS[random.nextInt(INTS.length)];
                long l = LONGS[random.nextInt(LONGS.length)];
                char c = "a\n\0\1\uffff".charAt(random.nextInt(5));
                byte y = (byte) (INTS[random.nextInt(INTS.length)] * 100 % 199);
                double d = DOUBLES[random.nextInt(DOUBLES.length)];
                boolean p = random.nextBoolean(), open = random.nextBoolean();
                String s = STRINGS[random.nextInt(STRINGS.length)];
                Kind k = KINDS[random.nextInt(KINDS.length)];
                int[] v = ARRAYS[random.nextInt(ARRAYS.length)];
                Integer w = random.nextInt(5) == 0 ? null : Integer.valueOf(INTS[random.nextInt(INTS.length)]);
                subject.count = count;
                subject.open = open;
                subject.self = subject;
                Case.fired = false;
                Boolean holds = null;
                try {
                    holds = subject.guard(a, b, l, c, y, d, p, s, k, v, w);
                } catch (RuntimeException thrown) {
                    unsafe++;
                }
                try {
                    subject.entry(a, b, l, c, y, d, p, s, k, v == null ? null : v.clone(), w);
                } catch (RuntimeException expected) {
                    // Any throw ends the run; only the target's counts.
                }
                fired += Case.fired ? 1 : 0;
                missed += Case.fired && Boolean.FALSE.equals(holds) ? 1 : 0;
                spurious += !Case.fired && Boolean.TRUE.equals(holds) ? 1 : 0;
                if (holds == null || holds != Case.fired && (Case.fired || example.isEmpty())) {
                    example = Arrays.deepToString(new Object[] {a, b, l, (int) c, y, d, p, s, k, v, w, count, open});
                }
            }
            System.out.printf("case %d %d %d %d %s%n", fired, missed, spurious, unsafe, example.replace("\n", "\\n"));
        }
    }
}

enum Kind { A, B, C }

abstract class Case {
    static final int LIMIT = 5;
    static boolean fired;
    int count;
    boolean open;
    Case self;

    abstract void entry(
            int a, int b, long l, char c, byte y, double d, boolean p, String s, Kind k, int[] v, Integer w);

    abstract boolean guard(
            int a, int b, long l, char c, byte y, double d, boolean p, String s, Kind k, int[] v, Integer w);

    static RuntimeException hit() {
        fired = true;
        return new IllegalStateException();
    }

    boolean isOpen() { return open; }

    static boolean isSmall(int n) { return n > -2 && n < LIMIT; }

    static int clamp(int n) { if (n < 0) return 0; return n > LIMIT ? LIMIT : n; }

    static void checkSmall(int n) { if (n > 33) throw new IllegalArgumentException(); }

    void add(int n) { count += n; }

    static void later(Runnable work) { work.run(); }
}
