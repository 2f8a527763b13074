package throwline.guard;

import java.lang.instrument.ClassFileTransformer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/**
 * Points the calls of {@code System.currentTimeMillis} in the project and its libraries at {@link World}, as they
 * load. The method is native, so it takes no hook. No bytecode library may meet the project's own, and none is
 * needed: only the constant pool changes (JVMS 4.4), which covers method references too.
 */
final class ClockCalls implements ClassFileTransformer {
    private static final byte[] WORLD = "throwline/guard/World".getBytes(StandardCharsets.US_ASCII);
    private static final int COUNT_OFFSET = 8;
    private static final int MAX_COUNT = 0xffff;
    private static final byte UTF8 = 1;
    private static final byte LONG = 5;
    private static final byte DOUBLE = 6;
    private static final byte CLASS = 7;
    private static final byte METHOD = 10;
    /** The size of a constant after its tag, by tag. A text has its length on top. */
    private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (loader == null) {
            return null;
        }
        ByteBuffer file = ByteBuffer.wrap(bytes);
        int count = file.getChar(COUNT_OFFSET);
        int[] starts = new int[count];
        int end = COUNT_OFFSET + 2;
        for (int constant = 1; constant < count; constant++) {
            byte tag = bytes[end];
            starts[constant] = end;
            end += 1 + SIZES[tag] + (tag == UTF8 ? file.getChar(end + 1) : 0);
            if (tag == LONG || tag == DOUBLE) {
                constant++;
            }
        }
        for (int start : starts) {
            if (start > 0 && bytes[start] == METHOD && count + 2 <= MAX_COUNT
                    && isNamed(file, starts, start + 3, "currentTimeMillis") && isNamed(file, starts, start + 1, "java/lang/System")) {
                ByteBuffer changed = ByteBuffer.allocate(bytes.length + 3 + WORLD.length + 3);
                changed.put(bytes, 0, end).put(UTF8).putChar((char) WORLD.length).put(WORLD).put(CLASS).putChar((char) count);
                changed.put(bytes, end, bytes.length - end);
                return changed.putChar(COUNT_OFFSET, (char) (count + 2)).putChar(start + 1, (char) (count + 1)).array();
            }
        }
        return null;
    }

    /** Whether the class, or the name and type, whose number stands at {@code offset} has this name. */
    private static boolean isNamed(ByteBuffer file, int[] starts, int offset, String name) {
        int text = starts[file.getChar(starts[file.getChar(offset)] + 1)];
        return file.getChar(text + 1) == name.length()
                && name.equals(new String(file.array(), text + 3, name.length(), StandardCharsets.US_ASCII));
    }
}
