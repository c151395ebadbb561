# Everything that these targets make goes in build/ or dist/.

# The conda-forge packages that "spirv" and "remote" need go here.
CONDA ?= $(CURDIR)/build/conda
OCLGRIND ?= /usr/lib/oclgrind/liboclgrind-rt-icd.so

.PHONY: demo test test-race test-oclgrind lint api corpus spirv remote bench bench-build bench-generate bench-startup dist tool opencl clean

demo: opencl
	go generate ./examples/kernels
	go run ./examples/vecadd

# Go's test cache cannot see a change of driver, hence -count=1.
test: opencl
	@command -v cc >/dev/null && command -v clinfo >/dev/null || scripts/install.sh gcc libc6-dev clinfo
	go test -count=1 -timeout 30m ./...
	CGO_ENABLED=0 go test -count=1 ./rt/...
	CGO_ENABLED=0 go test -count=1 -tags noasm ./rt/...

test-race: opencl
	go test -count=1 -race ./rt/...

# Oclgrind is a simulator that is stricter than real drivers. The tests of
# several devices still use PoCL.
test-oclgrind: export OCL_ICD_VENDORS = $(CURDIR)/build/oclgrind
test-oclgrind: export RT_TEST_PLATFORM = Oclgrind
test-oclgrind:
	@test -e "$(OCLGRIND)" || scripts/install.sh oclgrind pocl-opencl-icd
	@mkdir -p build/oclgrind && echo "$(OCLGRIND)" >build/oclgrind/oclgrind.icd
	go test -count=1 ./rt/... ./internal/test/frozen
	go test -count=1 -run SmallGroupLimit ./examples
	CGO_ENABLED=0 go test -count=1 ./rt/...

lint:
	@test -z "$$(gofmt -l .)" || { gofmt -d .; exit 1; }
	golangci-lint run --build-tags spirv ./...
	go vet -tags spirv ./...
	CGO_ENABLED=0 go vet ./rt/...
	CGO_ENABLED=0 go vet -tags noasm ./rt/...

api:
	scripts/check-api.sh

corpus: opencl
	go run ./internal/cmd/corpus

spirv: build/conda.ok
	@command -v llvm-spirv >/dev/null || scripts/install.sh clang-15 llvm-spirv-15
	OCL_ICD_VENDORS="$(CONDA)/etc/OpenCL/vendors" go test -count=1 -tags spirv -run SPIRV ./cmd/clbindgen

remote: build/conda.ok
	@command -v ip >/dev/null || scripts/install.sh iproute2
	go build -o build/devices ./examples/devices
	scripts/remote.sh "$(CONDA)" build/devices

build/conda.ok:
	@command -v micromamba >/dev/null || { echo "This needs micromamba, to install PoCL 7.1 from conda-forge." >&2; exit 1; }
	micromamba create -q -y -p "$(CONDA)" -c conda-forge pocl-cpu=7.1 pocl-remote=7.1
	@mkdir -p build && touch $@

bench: bench-build opencl
	build/bench/bench $(FLAGS)

# build/bench also runs on a machine without Go.
bench-build:
	@echo '#include <CL/cl.h>' | $(CC) -E - >/dev/null 2>&1 || scripts/install.sh gcc opencl-c-headers ocl-icd-opencl-dev
	go build -o build/bench/ ./bench ./bench/startup
	go build -o build/bench/host-go ./bench/hosts/gohost
	CGO_ENABLED=0 go build -o build/bench/host-go-nocgo ./bench/hosts/gohost
	$(CC) -O2 -Wall -Wextra -o build/bench/host-c bench/hosts/c/host.c -lOpenCL -lpthread
	cp bench/hosts/python/host.py bench/hosts/gohost/kernels.cl build/bench/

bench-startup: opencl
	go run ./bench/startup

bench-generate: tool
	@command -v clang-15 >/dev/null || scripts/install.sh clang-15
	go run ./bench/generate build/clbindgen

dist:
	go run ./internal/cmd/dist

tool:
	@go build -o build/clbindgen ./cmd/clbindgen

opencl: tool
	@scripts/need-opencl.sh build/clbindgen

clean:
	rm -rf build dist
