package dev.executors.boot.actuate;

import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import java.util.Map;

/**
 * A bean of this type answers {@code GET /actuator/executors/{pool}/{name}}, and the JMX operation {@code view}. It
 * replaces a built-in view of the same name.
 */
public interface PoolView {

    /** The last segment of the path, such as {@code history}. */
    String name();

    /**
     * The JSON object to answer with.
     *
     * @param parameters those of the query
     * @throws RefusedSettingsException to answer 400
     */
    Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters);
}
