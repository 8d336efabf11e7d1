package dev.executors.boot.internal.config;

import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.SettingKey;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The keys under the {@code tasks} of each pool. A task's name must be kept to the letter, and Boot's names lose its case,
 * spaces and slashes. So these keys are read as they were written, and the brackets are optional.
 */
record TaskKeys(KeyTable table, Problems problems) {
    static final String TASKS = "tasks";
    static final String FIX =
            "Put it under the pool's tasks and a name, as in tasks.\"[OrderService.export]\".max-running.";

    private static final String NO_VALUE = "Put each setting below the task's name, as in max-running: 2.";

    /** YAML doubles brackets that have no quotes around them, and a properties file keeps the quotes. */
    private static final Pattern BRACKETED =
            Pattern.compile("\\.?[\"']?(?:\\[\\[(.*)]]|\\[(.*)])[\"']?(?:\\.([^\\]]*))?");

    private static final Pattern QUOTES = Pattern.compile("^([\"'])(.*)\\1$");

    /**
     * Checks a key, and keeps it.
     *
     * @param pool its owner in the table
     * @param rest what follows {@code tasks} in the key
     */
    void check(ConfigEntry entry, String pool, String rest) {
        Matcher bracketed = BRACKETED.matcher(rest);
        int dot = rest.lastIndexOf('.');
        boolean endsInSetting = Keys.taskSetting(rest.substring(dot + 1)).isPresent();
        if (bracketed.matches()) {
            String name = Objects.requireNonNullElse(bracketed.group(1), bracketed.group(2));
            check(entry, pool, name, Objects.requireNonNullElse(bracketed.group(3), ""));
        } else if (!endsInSetting && entry.text().contains("=")) {
            problems.badKey(
                    entry,
                    "ends at a space or a colon in the task's name",
                    "Put a backslash before it, as in tasks[GET\\ /reports].max-running.");
        } else if (rest.matches("\\.?[\"']?\\[.*")) {
            problems.badKey(entry, "has no ] and dot after the task's name", FIX);
        } else if (dot == 0 && endsInSetting) {
            problems.badKey(entry, "is in the place of a task's name", FIX);
        } else if (rest.isEmpty()) {
            problems.requireNoValue(entry, NO_VALUE);
        } else if (dot > 0 && (endsInSetting || !entry.hasNoValue())) {
            check(entry, pool, QUOTES.matcher(rest.substring(1, dot)).replaceFirst("$2"), rest.substring(dot + 1));
        } else {
            check(entry, pool, rest.substring(1), "");
        }
    }

    private void check(ConfigEntry entry, String pool, String written, String key) {
        SettingParser parser = new SettingParser(
                entry.key(), written, problem -> problems.badKey(entry, "has no valid name of a task", problem.fix()));
        String name = parser.asTaskName().orElse(null);
        if (name == null) {
            return;
        }
        table.tasks.computeIfAbsent(pool, absent -> new TreeSet<>()).add(name);
        if (key.isEmpty()) {
            problems.requireNoValue(entry, NO_VALUE);
        } else {
            Keys.taskSetting(key)
                    .ifPresentOrElse(
                            setting -> table.add(entry, pool, new SettingKey(name, setting).path()),
                            () -> problems.badKey(
                                    entry, "is not a setting of a task", Spelling.fixAmong(key, Keys.TASK_SETTINGS)));
        }
    }
}
