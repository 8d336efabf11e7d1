<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd"
         child.project.url.inherit.append.path="false">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.executors</groupId>
  <artifactId>executors-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Managed Executors</name>
  <description>Thread pools that are named in configuration, watched in Prometheus and resized live.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <!-- The owner fills these in before the first release. See CONTRIBUTING.md. -->
  <url></url>
  <scm child.scm.url.inherit.append.path="false" child.scm.connection.inherit.append.path="false"
       child.scm.developerConnection.inherit.append.path="false">
    <url></url>
    <connection></connection>
    <developerConnection></developerConnection>
  </scm>
  <developers>
    <developer>
      <name></name>
      <email></email>
    </developer>
  </developers>

  <modules>
    <module>executor-core</module>
    <module>executor-spring-boot-starter</module>
    <module>sample-app</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-12-31T00:00:00Z</project.build.outputTimestamp>
    <spring-boot.version>4.2.0</spring-boot.version>
    <spring-boot3.version>3.5.16</spring-boot3.version>
    <guava.version>33.8.0-jre</guava.version>
    <jspecify.version>1.0.1</jspecify.version>
    <errorprone.options>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/.*</errorprone.options>
    <!-- Javadoc reads the class path, unless there is a module-info. -->
    <javadoc.legacy>true</javadoc.legacy>
    <!-- Most tests wait more than they compute, so several JVMs run them side by side. -->
    <forkCount>6</forkCount>
    <!-- The classes that wait longest are late in the alphabet. Started first, they leave no core idle at the end. -->
    <surefire.runOrder>reversealphabetical</surefire.runOrder>
    <!-- Spring's tests run most code only a few times. The core's keep the optimizing compiler, which shows more races. -->
    <quick.jvm>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</quick.jvm>
    <!-- Run by .ci/run, or by name with -Dit.test. -->
    <slow.its>RealIncidentsIT,HarmlessAdviceIT,OutagesIT,OutagesOnVirtualThreadsIT,OutagesUnattendedIT,UnattendedIncidentsIT,ConsoleIT,IncidentsIT,FirstIncidentIT,AotIT,PrometheusIT</slow.its>
    <!-- JUnit cannot even read their tag without Spring Cloud on the class path. -->
    <spring-cloud.its>CloudRefreshIT,NamedContextIT</spring-cloud.its>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <parameters>true</parameters>
            <compilerArgs>
              <!-- Linking each concatenation at its first use would slow a service's start. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
          <executions>
            <execution>
              <id>license</id>
              <phase>process-resources</phase>
              <goals>
                <goal>copy-resources</goal>
              </goals>
              <configuration>
                <outputDirectory>${project.build.outputDirectory}/META-INF</outputDirectory>
                <resources>
                  <resource>
                    <directory>${project.basedir}/..</directory>
                    <includes>
                      <include>LICENSE</include>
                    </includes>
                  </resource>
                </resources>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <excludes>
              <exclude>**/*$*,${slow.its}</exclude>
            </excludes>
            <systemPropertyVariables>
              <opentelemetry.agent>${project.build.directory}/opentelemetry-javaagent.jar</opentelemetry.agent>
            </systemPropertyVariables>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
          <executions>
            <!-- For the starter's tests, on either line of Boot. As a dependency, it would be on every test's class path. -->
            <execution>
              <id>opentelemetry-agent</id>
              <phase>pre-integration-test</phase>
              <goals>
                <goal>copy</goal>
              </goals>
              <configuration>
                <skip>${skipTests}</skip>
                <artifactItems>
                  <artifactItem>
                    <groupId>io.opentelemetry.javaagent</groupId>
                    <artifactId>opentelemetry-javaagent</artifactId>
                    <version>2.34.0</version>
                  </artifactItem>
                </artifactItems>
                <stripVersion>true</stripVersion>
                <outputDirectory>${project.build.directory}</outputDirectory>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.4</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <includes>
                <include>src/**/*.java</include>
              </includes>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- Runs the starter's tests on Spring Boot 3 instead of 4. -->
    <profile>
      <id>boot3</id>
      <modules>
        <module>starter-on-boot3</module>
      </modules>
    </profile>
    <!-- For ./release. It deploys to a folder, and nowhere else. -->
    <profile>
      <id>release</id>
      <properties>
        <altDeploymentRepository>folder::file:${maven.multiModuleProjectDirectory}/target/repository</altDeploymentRepository>
        <deployAtEnd>true</deployAtEnd>
        <maven.install.skip>true</maven.install.skip>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <doclint>all,-missing</doclint>
              <quiet>true</quiet>
              <legacyMode>${javadoc.legacy}</legacyMode>
              <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- The formatter, Error Prone and NullAway. -Dquick leaves them out. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-XDstringConcat=inline</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.executors -XepOpt:NullAway:UnannotatedSubPackages=dev.executors.benchmark</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <!-- Tests drop futures on purpose, and check the pool's accounts instead. -->
                    <arg>${errorprone.options} -Xep:FutureReturnValueIgnored:OFF -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=dev.executors</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
