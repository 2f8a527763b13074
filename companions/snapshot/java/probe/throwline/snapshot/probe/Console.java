package throwline.snapshot.probe;

import java.io.OutputStream;
import java.io.PrintStream;

/** Lies behind {@code System.out} or {@code System.err} and keeps the last bytes, since neither can be read back. */
final class Console extends OutputStream {
    private final byte[] recent = new byte[Texts.MOST_READ];
    private final PrintStream original;
    private long length;

    private Console(PrintStream original) {
        this.original = original;
    }

    static void install() {
        System.setOut(new PrintStream(new Console(System.out), true));
        System.setErr(new PrintStream(new Console(System.err), true));
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int start, int count) {
        for (int i = start; i < start + count; i++) {
            recent[(int) (length++ % recent.length)] = bytes[i];
        }
        original.write(bytes, start, count);
    }

    @Override
    public void flush() {
        original.flush();
    }

    synchronized long length() {
        return length;
    }

    synchronized byte[] read(long from, long to) {
        byte[] bytes = new byte[(int) (to - from)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = recent[(int) ((from + i) % recent.length)];
        }
        return bytes;
    }
}
