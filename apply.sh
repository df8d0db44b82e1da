#!/bin/bash
# Applies the stall attribution series to a Vortex checkout. See docs/apply.md.
#
# All work is done on copies in CHECKOUT/.vxstall-work: old/ holds the files as
# they were and new/ as they shall be. Only then is new/ copied over the
# checkout, behind a journal that lets an interrupted copy be taken back.
set -euo pipefail
export LC_ALL=C
unset CDPATH POSIXLY_CORRECT PATCH_GET VERSION_CONTROL "${!QUILT_@}"

readonly work=.vxstall-work
readonly state_version=1
me=${0##*/}
home=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

usage() {
    cat <<EOF
Usage: $me [--part a] [--extended] [--check | --export DIR] CHECKOUT
       $me --undo CHECKOUT

Applies the stall attribution series to a Vortex v3.0 checkout, with quilt.

  --part a      only SimX and the runtime
  --extended    also the exact breakdown, in a counter class of its own
  --check       say whether the series would apply, and change nothing
  --export DIR  write the resolved series to DIR, and change nothing
  --undo        take the series out again

Exit code: 0 done, 1 the checkout was refused, 2 wrong usage or a missing tool.

Example:
  $me ~/vortex
EOF
}

stop() {
    printf '%s: %s\n' "$me" "$2" >&2
    exit "$1"
}

refuse() {
    stop 1 "$1; the checkout is unchanged"
}

set_mode() {
    [[ $mode == apply ]] || stop 2 "choose one of --check, --export and --undo"
    mode=$1
}

parse_arguments() {
    local operands=()
    mode=apply selection=()
    while (($#)); do
        case $1 in
        --part=* | --export=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
        --check | --undo) set_mode "${1#--}" ;;
        --export)
            [[ ${2-} ]] || stop 2 "--export needs a folder"
            set_mode export
            export_dir=$(realpath -m -- "$2")
            shift
            ;;
        --part)
            [[ ${2-} == [aA] ]] || stop 2 "--part takes only 'a'"
            selection+=(--part a)
            shift
            ;;
        --extended) selection+=(--extended) ;;
        -h | --help) usage && exit 0 ;;
        --) operands+=("${@:2}") && break ;;
        -*) stop 2 "unknown option $1; see $me --help" ;;
        *) operands+=("$1") ;;
        esac
        shift
    done
    ((${#operands[@]} == 1)) || stop 2 "name one checkout; see $me --help"
    [[ $mode != undo || ${#selection[@]} == 0 ]] || stop 2 "--undo takes out the whole series"
    checkout=${operands[0]}
    [[ -d $checkout ]] || stop 2 "$checkout: no such folder"
}

find_tools() {
    vxstall=$home/../../bin/vxstall
    if [[ -f $home/Makefile ]]; then
        vxstall=$home/build/vxstall
        [[ -x $vxstall ]] || make -s -C "$home" >&2 || stop 2 "could not build $vxstall"
    fi
    [[ $mode != apply ]] || command -v quilt >/dev/null ||
        stop 2 "quilt is not installed (on Debian and Ubuntu: apt install quilt)"
}

# Sets patches and series to where quilt looks in this checkout, and applied and
# ours to the patches that it has pushed.
read_quilt_state() {
    local name=series
    patches=patches applied=() ours=()
    [[ ! -f .pc/.quilt_patches ]] || patches=$(<.pc/.quilt_patches)
    [[ ! -f .pc/.quilt_series ]] || name=$(<.pc/.quilt_series)
    series=$patches/$name
    [[ $name != /* && ! -f $name ]] || series=$name
    [[ ! -f .pc/$name ]] || series=.pc/$name
    patches=$(realpath -m --relative-to=. -- "$patches")
    series=$(realpath -m --relative-to=. -- "$series")
    [[ $patches != ..* && $series != ..* ]] ||
        refuse "$series: quilt's series lies outside the checkout; use --export and quilt import"
    state=$patches/vxstall/state
    [[ ! -f .pc/applied-patches ]] || mapfile -t applied <.pc/applied-patches
    for name in "${applied[@]}"; do
        [[ $name != vxstall/* ]] || ours+=("$name")
    done
    [[ ! -f $state ]] || grep -qx "version $state_version" "$state" ||
        refuse "$state was written by a newer vxstall"
}

# Prints the files that the given patches change.
files_of() {
    sed -n 's|^+++ b/||p' /dev/null "$@" | sort -u
}

# Prints where quilt keeps FILE as it was before the series.
first_backup() {
    local name
    for name in "${ours[@]}"; do
        [[ ! -f .pc/$name/$1 ]] || { echo ".pc/$name/$1" && return; }
    done
    echo /dev/null
}

# Succeeds if the checkout's FILE still holds a line that our pushed patches added.
holds_ours() {
    [[ -f $1 ]] && grep -qFxf <(sed -n 's/^+\(.*[a-z]_[a-z]\)/\1/Ip' "${ours[@]/#/$patches/}" |
        grep -vFxf "$(first_backup "$1")") -- "$1"
}

is_applied_already() {
    local file
    [[ -f $state && ${#ours[@]} == "$(grep -c '\.patch$' "$state")" ]] || return 1
    # A smaller selection than the one applied asks for nothing new.
    grep -qx "covers $("$vxstall" place --digest "${selection[@]}")" "$state" || return 1
    while read -r file; do
        holds_ours "$file" || return 1
    done < <(files_of "${ours[@]/#/$patches/}")
}

# Copies everything that can change into old/ and new/.
stage() {
    local path paths=()
    while read -r path; do
        [[ ! -e $path ]] || paths+=("$path")
    done < <(
        files_of "$home"/patches/*.patch "${ours[@]/#/$patches/}"
        printf '%s\n' "$series" "$patches/vxstall" .pc/{vxstall,applied-patches} \
            .pc/{.version,.quilt_patches,.quilt_series}
    )
    mkdir "$scratch/old"
    ((${#paths[@]} == 0)) || cp -RLp --parents -t "$scratch/old" -- "${paths[@]}"
    cp -Rp "$scratch/old" "$new"
}

# Rewrites the staged series file: our names go, and NAMES follow the pushed patches.
edit_series() {
    local lines=() kept=() line first place=0 ending=$'\n' text
    if [[ -s $new/$series ]]; then
        mapfile -t lines <"$new/$series"
        [[ -z $(tail -c 1 "$new/$series") ]] || ending=
    fi
    for line in "${lines[@]}"; do
        [[ $line != vxstall/* ]] || continue
        kept+=("$line")
        read -r first _ <<<"$line"
        [[ -z $top || $first != "$top" ]] || place=${#kept[@]}
    done
    [[ -z $top || $place != 0 ]] || refuse "$series does not list the pushed patch $top"
    lines=("${kept[@]:0:place}" "$@" "${kept[@]:place}")
    printf -v text '%s\n' "${lines[@]}"
    ((${#lines[@]})) || text='' ending=''
    mkdir -p "$(dirname "$new/$series")"
    printf '%s' "${text%$'\n'}$ending" >"$new/$series"
}

# Reverses our pushed patches in new/, keeping whatever else the user changed in those files.
unapply() {
    local i file
    for ((i = ${#ours[@]} - 1; i >= 0; i--)); do
        patch -d "$new" -p1 -R -f -s -F0 --no-backup-if-mismatch \
            <"$patches/${ours[i]}" >/dev/null 2>&1 || (($? == 1)) || stop 2 "patch failed"
    done
    while read -r file; do
        if ! holds_ours "$file"; then
            # Reverted behind quilt's back, by git checkout or git stash.
            rm -f "$new/$file"
            [[ ! -f $file ]] || cp -Lp --parents -t "$new" -- "$file"
        elif [[ -e $new/$file.rej || (-e $new/$file && ! -s $(first_backup "$file")) ]]; then
            refuse "$file was edited in or beside the series' lines, and taking them out would lose that"
        fi
        rm -f "$new/$file.rej"
    done < <(files_of "${ours[@]/#/$patches/}")
}

# Takes the series and its bookkeeping out of new/.
remove_series() {
    local changed
    top=${applied[*]:${#applied[@]}-${#ours[@]}-1:1}
    ((${#ours[@]} < ${#applied[@]})) || top=
    [[ -f $state ]] || return 0
    ((${#ours[@]} == 0)) || [[ ${applied[*]: -${#ours[@]}} == "${ours[*]}" ]] ||
        refuse "your patch ${applied[-1]} is pushed on top of the series; 'quilt pop' it first"
    changed=$(cd "$patches/vxstall" && sed -n 's/^sum //p' state | sha256sum -c --quiet 2>/dev/null) ||
        refuse "$patches/vxstall/${changed%%:*} was changed or removed, and may hold your edits"
    ((${#ours[@]} == 0)) || unapply
    edit_series
    sed -n 's/^sum [^ ]*  //p' "$state" | (cd "$new/$patches/vxstall" && xargs rm -f state)
    rm -rf "$new/.pc/vxstall"
    [[ ! -f $new/.pc/applied-patches ]] || sed -i '\|^vxstall/|d' "$new/.pc/applied-patches"
    [[ -s $new/.pc/applied-patches ]] || rm -f "$new/.pc/applied-patches"
}

resolve() {
    local tree=.
    [[ ! -f $state ]] || tree=$new
    "$vxstall" place "${selection[@]}" --out "$resolved" "$tree" ||
        stop $? "the series does not apply to $checkout, which is unchanged"
}

# Records what a later call must know: what this one made, and what it wrote.
write_state() {
    local path
    echo "version $state_version"
    if [[ -f $state ]]; then
        sed -n '/^made /p' "$state"
    else
        for path in "$patches" "$series" .pc; do
            [[ -e $path ]] || echo "made $path"
        done
    fi
    for path in "" "--part a" ${extended:+"--extended" "--extended --part a"}; do
        [[ ${selection[*]} != *part* || $path == *part* ]] || continue
        # shellcheck disable=SC2086 # the words are options
        echo "covers $("$vxstall" place --digest $path)"
    done
    (cd "$resolved" && sha256sum -- *.patch) | sed 's/^/sum /'
}

push() {
    local names output extended=
    [[ ${selection[*]} != *extended* ]] || extended=yes
    mapfile -t names < <(sed 's|^|vxstall/|' "$resolved/series")
    mkdir -p "$new/$patches/vxstall" "$new/.pc"
    cp "$resolved"/*.patch "$new/$patches/vxstall"
    write_state >"$new/$state"
    printf '%s\n' "${names[@]}" >"$new/.series"
    output=$(cd "$new" && QUILT_PC=.pushed QUILT_PATCHES=$patches QUILT_SERIES=.series \
        quilt --quiltrc - push -a -q --fuzz=0 2>&1) || refuse "quilt could not push: $output"
    mv "$new/.pushed/vxstall" "$new/.pc/"
    cat "$new/.pushed/applied-patches" >>"$new/.pc/applied-patches"
    [[ -e $new/.pc/.version ]] || mv "$new/.pushed/.version" "$new/.pc/"
    if [[ ! -d .pc ]]; then
        echo "$patches" >"$new/.pc/.quilt_patches"
        echo series >"$new/.pc/.quilt_series"
    fi
    rm -r "$new/.pushed" "$new/.series"
    edit_series "${names[@]}"
}

# Drops the series file and quilt's folder if we made them and nobody else uses them.
remove_made() {
    [[ ! -s $new/$series ]] || return 0
    ! grep -qFx "made $series" "$state" || rm "$new/$series"
    ! grep -qFx "made .pc" "$state" || rm -rf "$new/.pc"
}

# Prints the files below the first folder that the second lacks.
only_in() {
    comm -z -23 <(cd "$1" && find . -type f -print0 | sort -z) \
        <(cd "$2" && find . -type f -print0 | sort -z)
}

# Removes the empty folders that are ours.
prune() {
    local path
    find .pc/vxstall "$patches/vxstall" -type d -empty -delete 2>/dev/null || true
    while read -r path; do
        [[ ! -d $path ]] || rmdir --ignore-fail-on-non-empty -- "$path"
    done < <(sed -n 's/^made //p' "$work"/{old,new}/"$state" 2>/dev/null)
}

commit() {
    local path changed=()
    while read -rd '' path; do
        # Untouched files keep their times, so that make does not rebuild for them.
        [[ -f $work/old/$path && ! $new/$path -nt $work/old/$path ]] &&
            cmp -s "$new/$path" "$work/old/$path" || changed+=("$path")
    done < <(cd "$new" && find . -type f -print0)
    printf '%s\n' "$patches" >"$work/journal"
    ((${#changed[@]} == 0)) ||
        (cd "$new" && umask 0 && cp --remove-destination --parents -t ../.. -- "${changed[@]}")
    only_in "$work/old" "$new" | xargs -0r rm -f --
    prune
    rm "$work/journal"
}

# Takes back an unfinished commit. A file that is neither the old nor the new one
# was edited since, and is kept beside the restored one.
roll_back() {
    local path patches state
    patches=$(<"$work/journal") state=$patches/vxstall/state
    while read -rd '' path; do
        ! cmp -s "$path" "$work/old/$path" || continue
        if [[ -s $path ]] && ! cmp -s "$path" "$work/new/$path"; then
            mv --backup=numbered -- "$path" "$path.vxstall-kept"
            echo "$me: your version of $path is kept as $path.vxstall-kept" >&2
        fi
        rm -f -- "$path"
        [[ ! -f $work/old/$path ]] || (cd "$work/old" && cp -p --parents -t ../.. -- "$path")
    done < <(find "$work"/{old,new} -type f -printf '%P\0' | sort -zu)
    prune
    rm "$work/journal"
}

clean_up() {
    trap '' INT TERM HUP
    [[ ! -f $scratch/journal ]] || roll_back
    rm -rf "$scratch"
}

begin() {
    exec {lock}<.
    flock -w 60 "$lock" || stop 2 "another $me is at work in $checkout"
    if [[ $mode == check || $mode == export ]]; then
        [[ ! -f $work/journal ]] || refuse "an earlier call was killed; run $me again to recover"
        scratch=$(mktemp -d)
    else
        [[ ! -f $work/journal ]] || roll_back
        rm -rf "$work"
        scratch=$PWD/$work
    fi
    trap clean_up EXIT
    trap 'stop 130 interrupted' INT
    trap 'stop 143 interrupted' TERM HUP
    mkdir -p "$scratch" || stop 2 "cannot write in $checkout"
    new=$scratch/new resolved=$scratch/resolved
}

export_series() {
    if [[ -e $export_dir && $(ls -A "$export_dir") ]]; then
        diff -rq "$resolved" "$export_dir" >/dev/null ||
            stop 2 "$export_dir is not empty; name a new or empty folder"
    else
        mkdir -p "$export_dir"
        cp "$resolved"/* "$export_dir"
    fi
    echo "Wrote the resolved series to $export_dir."
}

main() {
    local rebuild="Vortex must now be reconfigured and rebuilt: in its build folder, run configure, then make."
    parse_arguments "$@"
    find_tools
    cd -- "$checkout"
    begin
    read_quilt_state
    if [[ $mode == undo && ! -f $state ]]; then
        echo "The series is not applied to $checkout; nothing to undo."
        return
    elif [[ $mode == apply || $mode == check ]] && is_applied_already; then
        printf '%s\n' "The series is already applied to $checkout; nothing changed." \
            "If that was not done yet, ${rebuild/ now/}"
        return
    fi
    stage
    remove_series
    [[ $mode == undo ]] || resolve
    case $mode in
    check) echo "The series applies to $checkout; nothing changed." ;;
    export) export_series ;;
    undo)
        remove_made
        commit
        printf '%s\n' "Took the series out of $checkout." "$rebuild"
        ;;
    apply)
        push
        commit
        printf '%s\n' "Applied $(wc -l <"$resolved/series") patches to $checkout." "$rebuild"
        ;;
    esac
}

main "$@"
