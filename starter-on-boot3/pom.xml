<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.executors</groupId>
    <artifactId>executors-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>starter-on-boot3</artifactId>
  <name>Managed Executors starter on Spring Boot 3</name>
  <description>Runs the starter's tests on Spring Boot 3, against the jar that was compiled for Spring Boot 4.</description>

  <properties>
    <spring-cloud3.version>2025.0.0</spring-cloud3.version>
    <starter.directory>${project.basedir}/../executor-spring-boot-starter</starter.directory>
    <copied.tests>${project.build.directory}/starter-tests</copied.tests>
    <maven.compiler.failOnWarning>false</maven.compiler.failOnWarning>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot3.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.springframework.cloud</groupId>
        <artifactId>spring-cloud-dependencies</artifactId>
        <version>${spring-cloud3.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.executors</groupId>
      <artifactId>executor-spring-boot-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-security</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-webflux</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.cloud</groupId>
      <artifactId>spring-cloud-config-server</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>context-propagation</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-util</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>${jspecify.version}</version>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>${guava.version}</version>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-context</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.quartz-scheduler</groupId>
      <artifactId>quartz</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-context-support</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>${copied.tests}</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>${starter.directory}/src/test/resources</directory>
      </testResource>
    </testResources>
    <plugins>
      <!-- The tests name Boot's classes as Boot 4 does. Their copies get the names of Boot 3, on the same lines. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>generate-test-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${copied.tests}"/>
                <copy todir="${copied.tests}">
                  <fileset dir="${starter.directory}/src/test/java"/>
                </copy>
                <replace dir="${copied.tests}" encoding="UTF-8" replacefilterfile="${project.basedir}/moved.properties"/>
                <copy todir="${copied.tests}" overwrite="true">
                  <fileset dir="${project.basedir}/src/test/java"/>
                </copy>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Error Prone has checked the originals. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <proc>none</proc>
              <compilerArgs combine.self="override"/>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <!-- The class paths are those of the starter's build. Here, spring-security-config is what switches security on. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <workingDirectory>${starter.directory}</workingDirectory>
          <classpathDependencyExcludes>org.springframework.cloud:*,org.springframework.security:spring-security-config</classpathDependencyExcludes>
          <systemPropertyVariables>
            <expected.boot>${spring-boot3.version}</expected.boot>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <workingDirectory>${starter.directory}</workingDirectory>
        </configuration>
        <executions>
          <execution>
            <id>default</id>
            <configuration>
              <excludedGroups>spring-cloud</excludedGroups>
              <!-- They take eight minutes, and test the core's rules, which do not depend on Boot. -->
              <excludes>
                <exclude>**/RealIncidentsIT.java</exclude>
                <exclude>**/HarmlessAdviceIT.java</exclude>
              </excludes>
              <classpathDependencyExcludes>org.springframework.cloud:*</classpathDependencyExcludes>
            </configuration>
          </execution>
          <execution>
            <id>spring-cloud</id>
            <goals>
              <goal>integration-test</goal>
            </goals>
            <configuration>
              <groups>spring-cloud</groups>
              <classpathDependencyExcludes>org.springframework.security:spring-security-config</classpathDependencyExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
