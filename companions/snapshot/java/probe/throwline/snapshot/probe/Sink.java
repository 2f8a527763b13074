package throwline.snapshot.probe;

import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.CharArrayWriter;
import java.io.File;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** All that has gone into a stream: its destination, then each buffer on the way there. Nothing is flushed. */
final class Sink {
    private static final int MAX_LAYERS = 8;

    private interface Reader {
        String read(long from, long to) throws IOException;
    }

    private final List<Long> lengths = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private int layers;

    Sink(Object stream) throws ReflectiveOperationException {
        follow(stream);
    }

    long length() {
        return lengths.stream().mapToLong(Long::longValue).sum();
    }

    String text(long from, long to) throws IOException {
        StringBuilder text = new StringBuilder();
        long start = 0;
        for (int i = 0; i < readers.size(); start += lengths.get(i++)) {
            long first = Math.max(from - start, 0);
            long end = Math.min(to - start, lengths.get(i));
            text.append(first < end ? readers.get(i).read(first, end) : "");
        }
        return text.toString();
    }

    private void follow(Object stream) throws ReflectiveOperationException {
        if (++layers > MAX_LAYERS) {
            return;
        } else if (stream instanceof Console) {
            add(((Console) stream).length(), (from, to) -> decoded(((Console) stream).read(from, to)));
        } else if (stream instanceof StringWriter) {
            StringBuffer text = (StringBuffer) Fields.read(stream, StringWriter.class, "buf");
            add(text.length(), (from, to) -> text.substring((int) from, (int) to));
        } else if (stream instanceof CharArrayWriter) {
            addBuffer(stream, CharArrayWriter.class, "buf", "count");
        } else if (stream instanceof ByteArrayOutputStream) {
            addBuffer(stream, ByteArrayOutputStream.class, "buf", "count");
        } else if (stream instanceof FileOutputStream) {
            addFile((String) Fields.read(stream, FileOutputStream.class, "path"));
        } else if (stream instanceof PrintWriter || stream instanceof FilterWriter) {
            follow(Fields.read(stream, stream instanceof PrintWriter ? PrintWriter.class : FilterWriter.class, "out"));
        } else if (stream instanceof BufferedWriter) {
            follow(Fields.read(stream, BufferedWriter.class, "out"));
            addBuffer(stream, BufferedWriter.class, "cb", "nextChar");
        } else if (stream instanceof OutputStreamWriter) {
            Object encoder = Fields.read(stream, OutputStreamWriter.class, "se");
            follow(Fields.read(encoder, encoder.getClass(), "out"));
            ByteBuffer pending = (ByteBuffer) Fields.read(encoder, encoder.getClass(), "bb");
            addArray(pending.array(), ((Buffer) pending).position());
        } else if (stream instanceof FilterOutputStream) {
            follow(Fields.read(stream, FilterOutputStream.class, "out"));
            if (stream instanceof BufferedOutputStream) {
                addBuffer(stream, BufferedOutputStream.class, "buf", "count");
            }
        }
    }

    private void add(long length, Reader reader) {
        lengths.add(length);
        readers.add(reader);
    }

    private void addBuffer(Object stream, Class<?> owner, String array, String count) throws ReflectiveOperationException {
        addArray(Fields.read(stream, owner, array), (int) Fields.read(stream, owner, count));
    }

    private void addArray(Object array, int length) {
        add(length, (from, to) -> array instanceof char[] ? new String((char[]) array, (int) from, (int) (to - from))
                : decoded(Arrays.copyOfRange((byte[]) array, (int) from, (int) to)));
    }

    /** Opening a pipe or a device would have effects. */
    private void addFile(String path) {
        if (path != null && new File(path).isFile()) {
            add(new File(path).length(), (from, to) -> {
                try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
                    byte[] bytes = new byte[(int) (to - from)];
                    file.seek(from);
                    file.readFully(bytes);
                    return decoded(bytes);
                }
            });
        }
    }

    private static String decoded(byte[] bytes) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException binary) {
            return new String(bytes, StandardCharsets.ISO_8859_1);
        }
    }
}
