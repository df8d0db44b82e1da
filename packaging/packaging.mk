# Installing and packaging. Included by the Makefile.
PREFIX ?= /usr/local
DIST ?= build
VERSION := $(shell sed -n 's/.*VXSTALL_VERSION "\(.*\)"/\1/p' verify/base/version.h)
TO = $(DESTDIR)$(PREFIX)
ARCHIVE = tar --sort=name --owner=0 --group=0 -czf
COMPLETIONS = $(TO)/share/bash-completion/completions

.PHONY: install uninstall dist dist-student deb

# The answers to the questions go into share/vxstall, which the grader hides from students' code.
install: build/vxstall
	install -D build/vxstall '$(TO)/bin/vxstall'
	rm -rf '$(TO)/share/doc/vxstall'
	install -d '$(TO)/share/vxstall' '$(TO)/share/doc/vxstall'
	cp -R apply.sh series patches microtests grading expected examples '$(TO)/share/vxstall'
	install -D scripts/elaborate.sh '$(TO)/share/vxstall/scripts/elaborate.sh'
	cp -R README.md CHANGELOG.md LICENSE docs '$(TO)/share/doc/vxstall'
	mv '$(TO)/share/doc/vxstall/docs/guides/questions.md' '$(TO)/share/vxstall'
	ln -s ../../../../vxstall/questions.md '$(TO)/share/doc/vxstall/docs/guides'
	chmod -R u+w,go=rX '$(TO)/share/vxstall' '$(TO)/share/doc/vxstall'
	ln -sf ../share/vxstall/apply.sh '$(TO)/bin/vxstall-apply'
	install -D -m 644 packaging/completion.bash '$(COMPLETIONS)/vxstall'
	ln -sf vxstall '$(COMPLETIONS)/vxstall-apply'
	umask 022 && packaging/man.sh '$(TO)/share/man/man1'

uninstall:
	rm -rf '$(TO)/share/vxstall' '$(TO)/share/doc/vxstall'
	rm -f '$(TO)/bin/vxstall' '$(TO)/bin/vxstall-apply' '$(COMPLETIONS)/vxstall' \
		'$(COMPLETIONS)/vxstall-apply' '$(TO)/share/man/man1/vxstall.1.gz' '$(TO)'/share/man/man1/vxstall-*.1.gz

# Lists of what goes in, so that nothing new can leak a solution by default.
STUDENT_DATA := $(wildcard microtests/* expected/a1/*) $(wildcard grading/*.sh) $(wildcard grading/*.ini)
DATA := $(STUDENT_DATA) series $(wildcard patches/*) $(wildcard grading/*.patch) grading/specification.md scripts/elaborate.sh \
	 $(RECORDED)/scoreboard_attribution.csv $(RECORDED)/limits.ini
NO_MODULES := setlocale=nothing nl_langinfo=only_utf8 iconv_open=failure getpwnam_r=no_user \
	getpwuid_r=no_user getpwuid=nothing getaddrinfo=failure gethostbyname=nothing dlopen=nothing
ARCHITECTURE := $(shell uname -m)

build/static/vxstall.s: $(DATA)
build/static/vxstall-student.s: $(STUDENT_DATA)
build/static/vxstall.s build/static/vxstall-student.s: packaging/embed.sh
	@mkdir -p $(@D)
	packaging/embed.sh $(filter-out packaging/%,$^) >$@

build/static/vxstall build/static/vxstall-student: %: %.s $(SOURCES:%.c=build/obj/%.o) build/obj/packaging/static.o
	$(CC) -static -s -Wl,--gc-sections $(LDFLAGS) $^ $(foreach name,$(NO_MODULES),-Wl,--wrap=$(firstword $(subst =, ,$(name))),--defsym=__wrap_$(name)) \
		$$(pkg-config --static --libs $(LIBRARIES)) -lm -o $@

dist:
	@scripts/deps.sh dist
	$(MAKE) build/static/vxstall
	install -D build/static/vxstall '$(DIST)/vxstall-$(VERSION)-linux-$(ARCHITECTURE)'
	git archive --prefix=vxstall-$(VERSION)/ -o '$(DIST)/vxstall-$(VERSION).tar.gz' HEAD

dist-student:
	@scripts/deps.sh dist
	$(MAKE) build/static/vxstall-student
	install -D build/static/vxstall-student '$(DIST)/vxstall-student-$(VERSION)-linux-$(ARCHITECTURE)'
	$(ARCHIVE) '$(DIST)/vxstall-student-$(VERSION).tar.gz' --transform 's|^docs/guides/student.md|README.md|' \
		--transform 's|^|vxstall-student-$(VERSION)/|' LICENSE Makefile docs/guides/student.md verify \
		$(STUDENT_DATA) scripts/deps.sh

deb: build/vxstall
	rm -rf build/deb
	$(MAKE) install PREFIX=/usr DESTDIR=build/deb/root
	strip build/deb/root/usr/bin/vxstall
	install -d build/deb/debian build/deb/root/DEBIAN
	echo 'Source: vxstall' >build/deb/debian/control
	libraries=$$(cd build/deb && dpkg-shlibdeps -O root/usr/bin/vxstall 2>/dev/null) && \
		sed "s/@VERSION@/$(VERSION)/; s/@ARCHITECTURE@/$$(dpkg --print-architecture)/; s/@LIBRARIES@/$${libraries#*=}/" \
		packaging/control >build/deb/root/DEBIAN/control
	dpkg-deb --root-owner-group --build build/deb/root '$(DIST)'
