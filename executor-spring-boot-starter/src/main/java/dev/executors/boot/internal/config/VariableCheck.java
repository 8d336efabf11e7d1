package dev.executors.boot.internal.config;

import dev.executors.Setting;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.SettingKey;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks one environment variable under a group of ours. An underscore may stand for a dot or for a dash, so the known
 * pools and settings decide where a name ends.
 */
record VariableCheck(KeyWords variable, KeyCheck keys, KeyTable table, Problems problems) {
    /** The index of the first word after {@code EXECUTORS_POOLS}. */
    private static final int NAME_START = 1;

    /** What Kubernetes sets for a service, which may be named {@code executors-schedulers}. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_\\w+)?|PORT(_\\d+_(TCP|UDP|SCTP)(_[A-Z]+)?)?)");

    private String group() {
        return Spelling.uniform(variable.word(0));
    }

    /** A variable that a placeholder refers to counts as ours only if it is a known setting of a known pool. */
    void run(boolean servesPlaceholder) {
        Optional<Integer> known =
                indexes(i -> isPool(i) && Keys.isSetting(variable.from(i))).findFirst();
        Optional<Integer> task = indexes(this::isOfTask).findFirst();
        boolean isKnown = group().equals(Keys.DEFAULTS) ? Keys.isSetting(variable.from(NAME_START)) : known.isPresent();
        if ((servesPlaceholder && !isKnown)
                || SERVICE_LINK.matcher(variable.entry().key()).matches()) {
            return;
        }
        if (group().equals(Keys.DEFAULTS)) {
            keys.checkSetting(variable.entry(), Keys.path(Keys.DEFAULTS), variable.from(NAME_START));
        } else if (known.isEmpty() && task.isPresent()) {
            checkTask(task.get());
        } else {
            known.or(() -> indexes(i -> Keys.isSetting(variable.from(i))).findFirst())
                    .or(() -> Optional.of(variable.words().size()).filter(end -> variable.isEmpty()))
                    .or(() -> indexes(i -> isMistypedSetting(variable.from(i))).findFirst())
                    .ifPresentOrElse(
                            this::checkPool,
                            () -> problems.badKey(
                                    variable.entry(),
                                    "does not end in a pool's name and a known setting",
                                    "Name it like " + Keys.variable(Keys.path(group()) + ".name.max-size") + "."));
        }
    }

    /** Takes the index at which the pool's name ends. */
    private void checkPool(int end) {
        String name = variable.between(NAME_START, end);
        String key = variable.from(end);
        Optional<PoolName> similarInFile = table.pools.values().stream()
                .filter(pool -> pool.declaredBy().key().contains(".") && Spelling.isTypo(name, pool.name()))
                .findFirst();
        if (group().equals(Keys.ADOPTED)) {
            keys.checkAdopted(variable.entry(), name, key);
        } else if (!isPool(end) && !key.isEmpty() && similarInFile.isPresent()) {
            String fix = "Did you mean %s? To declare a new pool, also set %s to an empty value."
                    .formatted(similarInFile.get().name(), Keys.variable(Keys.path(group()) + "." + name));
            problems.badKey(variable.entry(), "names no declared pool", fix);
        } else {
            keys.checkPool(variable.entry(), group().equals(Keys.SCHEDULERS), name, key);
        }
    }

    /** Whether a task's setting starts here. A new pool may have the word {@code tasks} in its name too. */
    private boolean isOfTask(int start) {
        String key = variable.from(start);
        return Keys.taskSetting(key).isPresent()
                && indexes(i -> i < start - 1 && variable.word(i).equals(TaskKeys.TASKS))
                        .anyMatch(i -> isPool(i) || Keys.isOnlyForTasks(key));
    }

    /** A variable has only the letters and digits of a task's name, so a file must have the rest. */
    private void checkTask(int end) {
        String letters = Spelling.lettersAndDigits(Keys.path(variable.upTo(end)));
        Map<String, String> owners = new TreeMap<>();
        table.tasks.forEach((owner, tasks) -> tasks.stream()
                .filter(task ->
                        Spelling.lettersAndDigits(owner + TaskKeys.TASKS + task).equals(letters))
                .forEach(task -> owners.put(task, owner)));
        if (owners.size() == 1) {
            Setting setting = Keys.taskSetting(variable.from(end)).orElseThrow();
            owners.forEach((task, owner) -> table.add(variable.entry(), owner, new SettingKey(task, setting).path()));
        } else {
            problems.badKey(
                    variable.entry(),
                    "does not name just one task that a file names for this pool, and a variable cannot spell a task's name",
                    "Write the key in a file or in SPRING_APPLICATION_JSON. A variable can then override its value.");
        }
    }

    /** Whether the words before this index name a pool that is known. */
    private boolean isPool(int end) {
        String name = Spelling.lettersAndDigits(variable.between(NAME_START, end));
        return (group().equals(Keys.ADOPTED) ? table.adopted : table.pools)
                .keySet().stream().map(Spelling::lettersAndDigits).anyMatch(name::equals);
    }

    private static boolean isMistypedSetting(String key) {
        return Keys.SETTINGS.stream().anyMatch(setting -> Spelling.isTypo(key, setting));
    }

    /** The indexes of the words that pass the test and could follow a name. */
    private Stream<Integer> indexes(Predicate<Integer> test) {
        return IntStream.range(NAME_START + 1, variable.words().size()).boxed().filter(test);
    }
}
