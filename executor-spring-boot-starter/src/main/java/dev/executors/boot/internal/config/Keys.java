package dev.executors.boot.internal.config;

import dev.executors.Setting;
import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.AdoptedNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** The keys that may stand under {@code executors}. */
final class Keys {
    static final String PREFIX = "executors";

    static final String DEFAULTS = "defaults";
    static final String POOLS = "pools";
    static final String SCHEDULERS = "schedulers";
    static final String ADOPTED = "adopted";
    static final List<String> GROUPS = List.of(DEFAULTS, POOLS, SCHEDULERS, ADOPTED);

    static final String ENABLED = "enabled";
    static final String ADOPTION_ENABLED = "adoption.enabled";
    static final String APPLICATION_PACKAGES = "application-packages";
    static final String AUTOMATIC_FIRST_AID = "automatic-first-aid";
    static final String PRIMARY_POOL = "primary-pool";
    static final String PRIMARY_SCHEDULER = "primary-scheduler";
    static final String SAME_THREAD = "same-thread";
    static final String WATCH_FILE = "watch.file";
    static final String WATCH_INTERVAL = "watch.interval";
    static final List<String> OPTIONS = List.of(
            ENABLED,
            ADOPTION_ENABLED,
            APPLICATION_PACKAGES,
            AUTOMATIC_FIRST_AID,
            PRIMARY_POOL,
            PRIMARY_SCHEDULER,
            SAME_THREAD,
            WATCH_FILE,
            WATCH_INTERVAL);

    static final String SIZE_LIMIT = "size-limit";

    /** The keys of a pool, of a scheduler and of the defaults. */
    static final List<String> SETTINGS = new ArrayList<>();

    /** The keys of an adopted pool. */
    static final List<String> LIVE_SETTINGS = new ArrayList<>();

    /** The keys of the tasks with one name. */
    static final List<String> TASK_SETTINGS = new ArrayList<>();

    static {
        for (Setting setting : Setting.values()) {
            if (setting.appliesToPools() || setting.appliesToSchedulers()) {
                SETTINGS.add(setting.key());
                if (setting.live()) {
                    LIVE_SETTINGS.add(setting.key());
                }
            }
            if (setting.appliesToTasks()) {
                TASK_SETTINGS.add(setting.key());
            }
        }
        for (BeanSetting bean : BeanSetting.values()) {
            SETTINGS.add(bean.key());
        }
        SETTINGS.add(SIZE_LIMIT);
    }

    private Keys() {}

    static Optional<Setting> taskSetting(String spelling) {
        return SettingParser.settingNamed(spelling).filter(Setting::appliesToTasks);
    }

    static boolean isOnlyForTasks(String spelling) {
        return taskSetting(spelling).isPresent() && !isSetting(spelling);
    }

    static boolean isSetting(String spelling) {
        return Spelling.match(spelling, SETTINGS).isPresent();
    }

    /** The full key of a group or an option. */
    static String path(String key) {
        return PREFIX + "." + key;
    }

    /** A full key as an environment variable. */
    static String variable(String key) {
        return key.replace("-", "").replace('.', '_').toUpperCase(Locale.ROOT);
    }

    static String groupOf(boolean scheduler) {
        return path(scheduler ? SCHEDULERS : POOLS);
    }

    static String adoptedPath(String name) {
        return path(ADOPTED) + (AdoptedNames.isExact(name) ? "" : ".") + name;
    }

    /** Boot ignores letters outside ASCII unless they stand in brackets, so it could not tell such names apart. */
    static ConfigurationPropertyName name(String path, String key) {
        String bracketed = path.replaceFirst("\\.([^.\\[]*\\P{ASCII}[^.\\]]*)$", "[$1]");
        return ConfigurationPropertyName.adapt(bracketed + "." + key, '.');
    }
}
