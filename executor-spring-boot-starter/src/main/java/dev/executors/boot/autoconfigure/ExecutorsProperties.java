package dev.executors.boot.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Describes the keys under {@code executors} to the configuration processor, which writes the metadata for IDEs. It is
 * not a bean: binding it as a whole would stop at the first fault, so the starter binds one key at a time.
 *
 * @param enabled Whether the starter does anything. If not, the declared pools do not exist.
 * @param adoption The search for existing pools.
 * @param defaults Settings that every pool and scheduler inherits.
 * @param pools Thread pools by name. Each becomes a bean of that name.
 * @param schedulers Schedulers by name. Each becomes a bean of that name.
 * @param adopted Live settings of the pools that are not declared, such as Tomcat's, by their names in the endpoint.
 * @param primaryPool The pool that serves unqualified asynchronous methods and asynchronous MVC requests.
 * @param primaryScheduler The scheduler that serves scheduled methods that name none.
 * @param sameThread For tests: whether pools run each task on the thread that submits it.
 * @param applicationPackages The packages whose frames a diagnosis names first. By default, the base packages of Spring Boot.
 * @param automaticFirstAid Whether the service tries a limit, a fair queue or a resize by itself when a diagnosis offers one.
 * @param watch The watched file.
 */
@ConfigurationProperties("executors")
record ExecutorsProperties(
        @DefaultValue("true") boolean enabled,
        Adoption adoption,
        @NestedConfigurationProperty PoolProperties defaults,
        Map<String, PoolProperties> pools,
        Map<String, PoolProperties> schedulers,
        Map<String, PoolProperties> adopted,
        @Nullable String primaryPool,
        @Nullable String primaryScheduler,
        boolean sameThread,
        List<String> applicationPackages,
        boolean automaticFirstAid,
        Watch watch) {

    /**
     * The keys under {@code executors.adoption}.
     *
     * @param enabled Whether to look for existing pools, such as executor beans, the web server's and message listeners.
     */
    record Adoption(@DefaultValue("true") boolean enabled) {}

    /**
     * The keys under {@code executors.watch}.
     *
     * @param file A YAML file of pool settings that is read at the start, and again whenever it changes.
     * @param interval The time between two polls of the watched file.
     */
    record Watch(@Nullable String file, @DefaultValue("1s") Duration interval) {}
}
