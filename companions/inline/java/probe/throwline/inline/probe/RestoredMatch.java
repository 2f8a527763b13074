package throwline.inline.probe;

import java.util.regex.MatchResult;

/** The JDK's own result does not tell its pattern, so it cannot be made again. This one gives the same answers. */
final class RestoredMatch implements MatchResult {
    private final String[] groups;
    private final int[] starts;

    RestoredMatch(Object[] parts) {
        groups = (String[]) parts[0];
        starts = (int[]) parts[1];
    }

    static Object[] parts(MatchResult match) {
        String[] groups = new String[match.groupCount() + 1];
        int[] starts = new int[groups.length];
        for (int i = 0; i < groups.length; i++) {
            groups[i] = match.group(i);
            starts[i] = match.start(i);
        }
        return new Object[] {groups, starts};
    }

    @Override
    public int start() {
        return start(0);
    }

    @Override
    public int start(int group) {
        return starts[group];
    }

    @Override
    public int end() {
        return end(0);
    }

    @Override
    public int end(int group) {
        return groups[group] == null ? -1 : starts[group] + groups[group].length();
    }

    @Override
    public String group() {
        return group(0);
    }

    @Override
    public String group(int group) {
        return groups[group];
    }

    @Override
    public int groupCount() {
        return groups.length - 1;
    }
}
