package dev.executors.boot.internal.config;

import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.AdoptedNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Goes through the keys that the sources list, to find the names of the pools and to refuse unknown keys in our groups.
 * Boot's binder would ignore a mistyped key, lose a pool that has no keys, and make two pools of two spellings of one name.
 */
final class KeyCheck {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_-]{0,63}");

    /** An index of a list, unless it stands within the brackets of a name. */
    private static final Pattern LIST_INDEX = Pattern.compile("\\[\\d+](?!(?:[^\\[\\]]|\\[\\d+])*])");

    private static final Pattern EXACT_NAME = Pattern.compile("^\\w+]?\\.?\\[(.+)][.\\[]");

    /** Splits a key at its {@code tasks}. The pool is in brackets, or else ends at the first such word. */
    private static final Pattern UNDER_TASKS = Pattern.compile(
            "(?<group>\\w+)(?:\\.?\\[(?<exact>[^\\]]+)]|\\.(?<pool>[^\\[]+?))\\.(?i:tasks)(?<rest>(?:[.\\[].*)?)",
            Pattern.DOTALL);

    private final KeyTable table;
    private final TaskKeys tasks;
    private final Problems problems;

    KeyCheck(KeyTable table, Problems problems) {
        this.table = table;
        this.problems = problems;
        this.tasks = new TaskKeys(table, problems);
    }

    /** The base file comes first among the entries, so that its spelling of a pool's name becomes the bean's name. */
    void run(List<ConfigEntry> entries, ListableBeanFactory beans) {
        List<KeyWords> strays = new ArrayList<>();
        List<KeyWords> variables = new ArrayList<>();
        for (ConfigEntry entry : entries) {
            KeyWords key = KeyWords.of(entry);
            Optional<String> option = Spelling.match(key.from(0), Keys.OPTIONS);
            if (key.hasOurPrefix() && option.isPresent()) {
                table.add(entry, Keys.PREFIX, option.get());
            } else if (isInGroup(key) && key.isVariable()) {
                variables.add(key);
            } else if (isInGroup(key)) {
                checkProperty(entry, key.rest().substring(1));
            } else if (!servesPlaceholder(entry, entries) && !isPartOfOption(key)) {
                strays.add(key);
            }
        }
        // Variables come last, since they refer to the names in files. POOLS_X= sorts before POOLS_X_CORESIZE=4.
        variables.sort(Comparator.comparing(each -> each.entry().key()));
        variables.forEach(
                each -> new VariableCheck(each, this, table, problems).run(servesPlaceholder(each.entry(), entries)));
        if (!strays.isEmpty()) {
            new SlipCheck(strays, table.pools.values()).run(beans, problems);
        }
    }

    private static boolean servesPlaceholder(ConfigEntry entry, List<ConfigEntry> entries) {
        return entries.stream().anyMatch(other -> other.text().contains("${" + entry.key()));
    }

    /** An element of the one option that may be a list, or an empty section such as {@code watch:}. */
    private static boolean isPartOfOption(KeyWords key) {
        int last = key.words().size() - 1;
        boolean isPackage = key.word(last).matches("\\d+")
                && Spelling.match(key.upTo(last), List.of(Keys.APPLICATION_PACKAGES))
                        .isPresent();
        return isPackage
                || (key.isEmpty() && Keys.OPTIONS.stream().anyMatch(option -> option.startsWith(key.from(0) + ".")));
    }

    /** With a dash before it, a group is in a list. */
    private static boolean isInGroup(KeyWords key) {
        return key.hasOurPrefix()
                && (Spelling.match(key.word(0), Keys.GROUPS).isPresent()
                        || (key.rest().startsWith("[") && key.words().size() > 2 && Keys.GROUPS.contains(key.word(1))));
    }

    private void checkProperty(ConfigEntry entry, String key) {
        String dotted = key.replace("]", "").replaceAll("\\.?\\[", ".");
        String[] words = dotted.split("\\.", 2);
        String group = Spelling.uniform(words[0]);
        Matcher task = UNDER_TASKS.matcher(key);
        boolean ofTask = task.matches() && isOfTask(group, task);
        if (LIST_INDEX.matcher(entry.key()).find()) {
            String fix = "Remove the dash: write each %s as its name, a colon and its settings.";
            problems.badKey(entry, "is in a list", fix.formatted(ofTask ? "task" : "pool"));
        } else if (ofTask) {
            checkTask(entry, group, task);
        } else if (words.length == 1) {
            checkHasNoValue(entry);
        } else if (group.equals(Keys.DEFAULTS)) {
            checkSetting(entry, Keys.path(Keys.DEFAULTS), words[1]);
        } else if (group.equals(Keys.ADOPTED)) {
            int dot = words[1].lastIndexOf('.'); // the name of a bean may have dots
            String name = dot < 0 ? words[1] : words[1].substring(0, dot);
            Matcher exact = EXACT_NAME.matcher(key);
            checkAdopted(
                    entry,
                    exact.find() ? AdoptedNames.exact(exact.group(1)) : name,
                    dot < 0 ? "" : words[1].substring(dot + 1));
        } else {
            String[] nameAndKey = words[1].split("\\.", 2);
            checkPool(entry, group.equals(Keys.SCHEDULERS), nameAndKey[0], nameAndKey.length == 1 ? "" : nameAndKey[1]);
        }
    }

    /** The name of an adopted bean may have dots, and {@code tasks} between them. A setting of a pool then follows. */
    private static boolean isOfTask(String group, Matcher key) {
        String rest = key.group("rest");
        String last = rest.substring(rest.lastIndexOf('.') + 1);
        boolean ofBean = key.group("exact") == null
                && !rest.contains("[")
                && Keys.isSetting(last)
                && (rest.lastIndexOf('.') == 0 || Keys.taskSetting(last).isEmpty());
        return group.equals(Keys.ADOPTED) ? !ofBean : group.equals(Keys.POOLS) || group.equals(Keys.SCHEDULERS);
    }

    private void checkTask(ConfigEntry entry, String group, Matcher key) {
        String exact = key.group("exact");
        String name = exact != null ? exact : key.group("pool");
        if (group.equals(Keys.ADOPTED)) {
            tasks.check(entry, adopt(entry, exact != null ? AdoptedNames.exact(name) : name), key.group("rest"));
        } else {
            declare(entry, group.equals(Keys.SCHEDULERS), name)
                    .ifPresent(pool -> tasks.check(entry, pool.path(), key.group("rest")));
        }
    }

    /** Declares the pool if it is new. The key is empty if the entry names only the pool. */
    void checkPool(ConfigEntry entry, boolean scheduler, String name, String key) {
        if (key.isEmpty() && Keys.isSetting(name) && !entry.text().isEmpty()) {
            problems.badKey(
                    entry,
                    "is in the place of a pool's name",
                    "Indent it under a name, or move it to executors.defaults.");
        } else if (key.isEmpty()) {
            declare(entry, scheduler, name).ifPresent(pool -> checkHasNoValue(entry));
        } else {
            declare(entry, scheduler, name).ifPresent(pool -> checkSetting(entry, pool.path(), key));
        }
    }

    /** Empty if a problem was reported. */
    private Optional<PoolName> declare(ConfigEntry entry, boolean scheduler, String name) {
        if (!NAME.matcher(name).matches()) {
            problems.badKey(
                    entry, "has the name '" + name + "'", "Use up to 64 letters, digits, dashes and underscores.");
            return Optional.empty();
        }
        PoolName pool =
                table.pools.computeIfAbsent(Spelling.uniform(name), absent -> new PoolName(name, scheduler, entry));
        if (pool.scheduler() != scheduler) {
            problems.badKey(
                    entry, "has the name of " + pool.path(), "Rename one: pools and schedulers share their names.");
        } else if (isAnotherName(name, entry, pool)) {
            problems.badKey(entry, "is another spelling of " + pool.path(), "Spell both alike, or rename one.");
        } else {
            return Optional.of(pool);
        }
        return Optional.empty();
    }

    /**
     * Another source may leave out a name's dashes, or add some. But {@code ab-c} is not {@code a-bc}, and only a variable may
     * run two numbers together.
     */
    private static boolean isAnotherName(String name, ConfigEntry entry, PoolName pool) {
        boolean isVariable = KeyWords.of(entry).isVariable();
        if (name.equals(pool.name()) || (!isVariable && pool.declaredBy().rank() == entry.rank())) {
            return !name.equals(pool.name());
        }
        String relaxed = AdoptedNames.relaxed(name);
        return Spelling.haveOtherWords(name, pool.name())
                || (!relaxed.equals(AdoptedNames.relaxed(pool.name())) && (!isVariable || relaxed.contains("-")));
    }

    /** Notes an adopted pool, and gives the owner of its keys. */
    private String adopt(ConfigEntry entry, String written) {
        String name = AdoptedNames.isExact(written) ? written : AdoptedNames.relaxed(written);
        String first = table.adopted.computeIfAbsent(name, absent -> written);
        if (Spelling.haveOtherWords(first, written)) {
            problems.badKey(
                    entry,
                    "is another spelling of " + Keys.adoptedPath(first),
                    "Spell both alike. If they are two pools, put each name in brackets.");
        }
        return Keys.adoptedPath(name);
    }

    /** The key is empty if the entry names only the pool. */
    void checkAdopted(ConfigEntry entry, String name, String key) {
        Optional<String> setting = Spelling.match(key, Keys.LIVE_SETTINGS);
        if (key.isEmpty() && name.equals(Keys.ENABLED) && !entry.text().isEmpty()) {
            problems.badKey(entry, "is not a known key", "Did you mean " + Switch.ADOPTION.key() + "?");
        } else if (Spelling.lettersAndDigits(name).isEmpty()
                || (key.isEmpty() && Keys.isSetting(name) && !entry.text().isEmpty())) {
            problems.badValue(entry, "names no pool", "Indent it under the name that the pool has in the endpoint.");
        } else if (key.isEmpty()) {
            checkHasNoValue(entry);
        } else if (setting.isPresent()) {
            table.add(entry, adopt(entry, name), setting.get());
        } else if (Keys.isOnlyForTasks(key)) {
            refuseForPool(entry);
        } else if (Keys.isSetting(key)) {
            problems.badValue(
                    entry, "cannot be changed in an adopted pool", "Remove it, and set it where the pool is made.");
        } else {
            problems.badValue(entry, "is not a known setting", Spelling.fixAmong(key, Keys.LIVE_SETTINGS));
        }
    }

    private void checkHasNoValue(ConfigEntry entry) {
        problems.requireNoValue(
                entry, "Put each setting on a line of its own below it, with a space after the colon: core-size: 4.");
    }

    void checkSetting(ConfigEntry entry, String path, String key) {
        Optional<String> setting = Spelling.match(key, Keys.SETTINGS);
        String first = key.split("[.-]", 2)[0];
        if (setting.isPresent()) {
            table.add(entry, path, setting.get());
        } else if (Keys.isOnlyForTasks(key)) {
            refuseForPool(entry);
        } else if (first.equalsIgnoreCase(TaskKeys.TASKS) && path.equals(Keys.path(Keys.DEFAULTS))) {
            problems.badKey(entry, "cannot be a default", "Move tasks under the pool or scheduler that runs them.");
        } else {
            problems.badKey(entry, "is not a known setting", fixForSetting(key));
        }
    }

    private void refuseForPool(ConfigEntry entry) {
        problems.badKey(entry, "is for the tasks of one name", TaskKeys.FIX + " A pool's own limit is max-size.");
    }

    private static String fixForSetting(String key) {
        String last = key.substring(key.lastIndexOf('.') + 1);
        return Keys.isSetting(last) || Keys.isOnlyForTasks(last)
                ? "Check the indentation; a pool's name has no dot in it. If it is for one task: " + TaskKeys.FIX
                : Spelling.fixAmong(key, Keys.SETTINGS);
    }
}
