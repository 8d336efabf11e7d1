package dev.executors.boot.actuate;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.Operation;
import org.springframework.boot.actuate.endpoint.OperationFilter;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.core.env.Environment;

/**
 * Opens the {@code executors} endpoint's writes only by its own {@code access} setting. Actuator would also open them by
 * {@code enabled} and by the defaults for all endpoints, which many applications set before they had any pool.
 */
final class WriteAccess {
    private static final EndpointId EXECUTORS = EndpointId.of("executors");
    private static final String SETTING = "management.endpoint.executors.access";

    private WriteAccess() {}

    static boolean isOpen(Environment environment, EndpointAccessResolver actuator) {
        return isAskedFor(environment) && actuator.accessFor(EXECUTORS, Access.READ_ONLY) == Access.UNRESTRICTED;
    }

    /** An operation must pass Actuator's own filter too, so this one can only restrict. */
    static <O extends Operation> OperationFilter<O> filter(Environment environment) {
        return (operation, endpoint, defaultAccess) ->
                !endpoint.equals(EXECUTORS) || operation.getType() == OperationType.READ || isAskedFor(environment);
    }

    private static boolean isAskedFor(Environment environment) {
        return environment.getProperty(SETTING, Access.class) == Access.UNRESTRICTED;
    }
}
